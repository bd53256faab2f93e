"""The package as users install it. Only its dependencies are borrowed from this environment."""

import re
import shutil
import site
import subprocess
import sys
import tomllib

import pytest

from tests.support.launcher import MANAGE, Service, session
from tests.support.tools import need

PACKAGES = ("config", "games", "scoring")
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(*command, cwd=None):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def files_of(folder):
    found = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {path.relative_to(folder) for path in found if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture
def source(tmp_path):
    """What the Dockerfile copies. Building in the checkout itself would litter it."""
    folder = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(MANAGE.parent / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(MANAGE.with_name("pyproject.toml"), folder)
    return folder


def wheel(source):
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", source.parent, source)
    return next(source.parent.glob("*.whl"))


def repository(source):
    git = need("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All of it"]):
        run(*git, *step, cwd=source)
    return f"git+{source.as_uri()}"


def install(tmp_path, source, package):
    """The installed command, once the source is gone."""
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    installed = next(environment.glob("lib/python*/site-packages"))
    (installed / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = environment / "bin" / "python"
    run(python, *PIP[1:], "install", "--no-deps", "--no-index", "--no-build-isolation", package(source))
    assert files_of(installed) == files_of(source)
    shutil.rmtree(source)
    return environment / "bin" / "loopwright"


def test_a_copy_installed_from_git_has_every_file_and_its_command(tmp_path, source):
    command = install(tmp_path, source, repository)
    assert "no issues" in Service(tmp_path, [command], PYTHONPATH="").manage("check").stdout


def test_a_copy_installed_from_a_wheel_has_every_file_and_serves_the_game_from_any_folder(tmp_path, source):
    command = install(tmp_path, source, wheel)
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "config.py").write_text("raise SystemExit('the working folder was imported')")
    chosen = {"LOOPWRIGHT_PACK": None, "LOOPWRIGHT_DETECTOR_SECONDS": 1, "PYTHONPATH": ""}
    with Service(elsewhere, [command], **chosen) as service:
        player = service.register("ada")
        level = player.get("levels/next/").json()
        column = level["loops"][0]["columns"][0]
        played = player.play(level["slug"], f'FGt (Var "{column}") (Const 1000000000)')
        assert (level["tutorial"], played["verdict"], played["shape"]["detectable"]) == (1, "false", True)
        for page in ("/", "/admin/login/", "/api/v1/docs/"):
            files = re.findall(r'"(/static/[^"]+)"', session().get(service.url + page).text)
            assert {session().get(service.url + file).status_code for file in files} == {200}


def test_every_dependency_is_pinned_for_make_run_and_the_image():
    wanted = tomllib.loads(MANAGE.with_name("pyproject.toml").read_text())["project"]["dependencies"]
    pinned = re.findall(r"^([\w-]+)==", MANAGE.with_name("requirements.txt").read_text(), re.MULTILINE)
    assert {re.split(r"[^\w-]", each)[0] for each in wanted} <= set(pinned)
