"""All that another program may rely on, a line for each thing, as a running service and its commands show it."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.service import CUBE, LEVELS

EXPORTS = ("assertions", "leaderboard", "practice")
# Run in the checkout that is being described.
SETTINGS_AND_FLAGS = """
import os
asked, look_up = set(), type(os.environ).__getitem__
type(os.environ).__getitem__ = lambda self, name: asked.add(name) or look_up(self, name)
os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "LOOPWRIGHT_HTTPS": "true"}

import django
from django.core.management import get_commands, load_command_class

django.setup()
from django.contrib.auth.models import Permission
import games.tasks

for name in asked:
    if name.startswith("LOOPWRIGHT_") or name in ("DATABASE_URL", "REDIS_URL"):
        print("setting", name)
for name in games.tasks.app.tasks:
    if name.startswith("games."):
        print("task", name)
for name in Permission.objects.filter(content_type__app_label="games").values_list("codename", flat=True):
    print("permission", name)
for table in django.db.connection.introspection.table_names():
    print("table", table)
for command in [name for name, app in get_commands().items() if app == "games"]:
    for action in load_command_class("games", command).create_parser("loopwright", command)._actions:
        for flag in action.option_strings or [action.dest]:
            print("command", command, flag)
            for choice in action.choices or ():
                print("command", command, flag, choice)
"""


def surface(service, admin):
    """The service has the stored game and a metrics token, and `admin` is a superuser's visitor."""
    checkout = Path(service.command[-1]).parent
    listed = subprocess.run(
        [sys.executable, "-c", SETTINGS_AND_FLAGS],
        env=service.environment,
        cwd=checkout,
        capture_output=True,
        text=True,
    )
    assert listed.returncode == 0, listed.stderr
    return {*listed.stdout.splitlines(), *_routes(admin), *_exports(admin), *_printed(service)}


def _routes(visitor):
    schema = visitor.get("schema/", format="json").json()
    for path in ("/", "/healthz", "/metrics", "/admin/", "/api/v1/schema/", "/api/v1/docs/"):
        if visitor.http.get(visitor.api.removesuffix("/api/v1/") + path).status_code != 404:
            yield f"GET {path}"
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            yield from (f"{route} answers {status}" for status in operation["responses"])
            parts = [(f"{each['in']} {each['name']}", each["schema"]) for each in operation.get("parameters", ())]
            bodies = {"request": operation.get("requestBody", {})} | {
                # Every error has one shape.
                status: body for status, body in operation["responses"].items() if status < "300" or status == "400"
            }  # fmt: skip
            parts += [
                (name, each["schema"])
                for name, body in bodies.items()
                for each in body.get("content", {}).values()
                if name != "400" or method == "post"
            ]
            for name, shape in parts:
                yield from _fields(f"{route} {name} ", shape, schema["components"]["schemas"])


def _fields(place, shape, components):
    if "$ref" in shape:
        shape = components[shape["$ref"].rpartition("/")[2]]
    kinds = shape.get("type", [])
    yield from (f"{place}: {kind}" for kind in ([kinds] if isinstance(kinds, str) else kinds))
    yield from (f"{place}= {json.dumps(value)}" for value in shape.get("enum", ()))
    for each in (*shape.get("allOf", ()), *shape.get("oneOf", ())):
        yield from _fields(place, each, components)
    if "items" in shape:
        yield from _fields(f"{place}[]", shape["items"], components)
    for name, each in shape.get("properties", {}).items():
        yield from _fields(f"{place}.{name}", each, components)


def _exports(admin):
    for name in EXPORTS:
        # With their places, since a script may count the columns.
        header = admin.get(f"staff/exports/{name}.csv").text.splitlines()[0]
        yield from (f"export {name}.csv {place} {column}" for place, column in enumerate(header.split(","), 1))
        first = admin.get(f"staff/exports/{name}.jsonl").text.splitlines()[0]
        yield from (f"export {name}.jsonl {key}" for key in json.loads(first))


def _printed(service):
    (service.folder / "corpus.txt").write_text('FGt (Var "n") (Const 0)\nFGt (\n')
    runs = {
        "judge": [LEVELS / "cubes.c", "k <= 5", CUBE],
        "prove": [LEVELS / "cubes.c", CUBE],
        "detect": [LEVELS / "cubes.c", "--detector", "source"],
        "audit": ["corpus.txt", "--logic"],
    }
    for command, arguments in runs.items():
        yield from _keys(f"json {command} ", json.loads(service.manage(command, *arguments, "--json").stdout))


def _keys(place, value):
    if isinstance(value, list):
        for each in value:
            yield from _keys(f"{place}[]", each)
    # The keys of a state are the level's variables.
    elif isinstance(value, dict) and not place.endswith((".state", ".before", ".after")):
        for name, each in value.items():
            yield f"{place}.{name}"
            yield from _keys(f"{place}.{name}", each)
