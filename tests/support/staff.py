"""Members of staff, at the desk and through the API."""

import csv
import io
import json

import openpyxl
from django.contrib.auth.models import Group, Permission
from django.test import Client as Browser

from games.models import Player, Submission
from tests.support.service import Client, drain_background

# On the squares level, true and new.
PASSWORD = "a long password"


class Staff(Client):
    """`get` and `post` use the API. `open` and `send` take paths under /admin/games/."""

    def __init__(self, name, group=None, may=(), **fields):
        super().__init__(name, PASSWORD)
        Player.objects.filter(pk=self.player.pk).update(is_staff=True, **fields)
        self.player.refresh_from_db()
        self.player.groups.set(Group.objects.filter(name=group))
        self.player.user_permissions.set(Permission.objects.filter(codename__in=may))
        self.browser = Browser()
        self.browser.force_login(self.player)

    def open(self, path, **query):
        return self.browser.get(f"/admin/games/{path}", query)

    def read(self, path, **query):
        response = self.open(path, **query)
        assert response.status_code == 200, path
        return response.text

    def send(self, path, **fields):
        return self.browser.post(f"/admin/games/{path}", fields, follow=True)

    def act(self, path, action, ids, **fields):
        return self.send(path, action=action, index=0, _selected_action=ids, **fields)

    def listed(self, path, **query):
        return [each.pk for each in self.open(path, **query).context["cl"].result_list]


def work():
    drain_background()


def scored(level, player, verdict="unproved", text="side >= 0", **fields):
    """An assertion with a made-up verdict, for tests of what only reads."""
    fields |= {"pool": level.pools.get(player=None, cohort=None), "status": "scored"}
    return Submission.objects.create(level=level, player=player, text=text, verdict=verdict, **fields)


def body(response):
    assert response.status_code == 200 and response.streaming
    return b"".join(response.streaming_content).decode("utf-8-sig")


def csv_rows(response):
    return list(csv.DictReader(io.StringIO(body(response), newline="")))


def json_rows(response):
    return [json.loads(line) for line in body(response).splitlines()]


def sheet_rows(content):
    """The rows of a workbook's sheets, by heading. It fails if any cell is a formula or a link."""
    rows = []
    for sheet in openpyxl.load_workbook(io.BytesIO(content)):
        assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
        headings, *values = sheet.values
        rows += [dict(zip(headings, each, strict=True)) for each in values]
    return rows
