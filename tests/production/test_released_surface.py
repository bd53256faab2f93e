"""A program written against a release keeps working. Additions are free."""

import json
import re
import shutil
import sys

import pytest

from tests.support.launcher import MANAGE, Service
from tests.support.stored_data import STORED, restore, sign_in
from tests.support.surface import surface

PAGES = [*sorted(STORED.glob("*.detectors.md")), MANAGE.parent / "docs" / "detectors.md"]
BY_TWOS = "void f(int n) { int even = 0, odd = 1; while (even < n) { even += 2; odd += 2; } }"


def test_every_released_route_field_column_setting_command_and_flag_is_still_there(tmp_path):
    restore(tmp_path)
    with Service(tmp_path, LOOPWRIGHT_METRICS_TOKEN="t") as service:
        today = surface(service, sign_in(service, "boss"))
    released = {line for path in STORED.glob("*.surface.txt") for line in path.read_text().splitlines()}
    assert len(released) > 1_000
    assert sorted(released - today) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_detector_in_the_docs_runs_as_printed(tmp_path, page):
    section = page.read_text().partition("## Adding a detector")[2]
    module, row = re.findall(r"```python\n(.*?)```", section, re.DOTALL)[:2]
    module_path, registry_path = re.findall(r"`(scoring/\S+\.py)`", section)[:2]
    for package in ("config", "games", "scoring"):
        shutil.copytree(MANAGE.parent / package, tmp_path / package)
    (tmp_path / module_path).write_text(module)
    registry = tmp_path / registry_path
    listed = re.sub(r"(?m)^DETECTORS\b.* = \{\n", lambda start: start[0] + row, registry.read_text())
    registry.write_text(f"from scoring.detectors import parity\n{listed}")
    (tmp_path / "twos.c").write_text(BY_TWOS)

    edited = Service(tmp_path, (sys.executable, shutil.copy(MANAGE, tmp_path)))
    found = json.loads(edited.manage("detect", "twos.c", "--detector", "parity", "--json").stdout)
    facts = [(each["detector"], each["text"], each["proved"]) for each in found["facts"]]
    assert facts == [("parity", f"{name} % 2 == 0", True) for name in ("even", r"\at(even, LoopEntry)")]
