"""A level whose functions are called by their contracts, from its upload to its export."""

from django.core.files.uploadedfile import SimpleUploadedFile as File

from games.models import Level, Replacement
from games.services.levels import uploads
from scoring import engine
from tests.support.staff import json_rows, work

CODE = b"""#include "top.h"
int twice(int x) { return x + x; }
int steps(int n) { return n == 0 ? 0 : steps(n - 1) + 1; }
int main(void) {
    int k = unknown();
    assume(k >= 0 && k < TOP);
    assert(twice(steps(k)) == 2 * k);
}
"""


def test_entries_exits_and_measures_go_by_their_names_and_a_replacement_can_be_read_otherwise(boss, ada):
    files = {"file": File("steps.c", CODE), "headers": File("top.h", b"#define TOP 9")}
    boss.send("upload/add/", **files, integers="math", modular="twice, steps", termination="on")
    work()
    level = Level.objects.get()
    page = boss.send(f"level/{level.pk}/change/", step="publish").text
    for words in (
        "Rows of the exit of twice(), point 2",
        "entry 3, exit 4",
        "steps: decreases n",
        "<code>top.h</code>",
    ):
        assert words in page
    assert "loop 1" not in page

    measure = ada.play(level, "steps: decreases -n")
    ada.play(level, "twice: requires x >= 0")
    page = boss.read(f"submission/{measure['id']}/change/")
    assert "the entry of steps(), point 3" in page and "at the call within it" in page
    rows = json_rows(boss.get("staff/exports/assertions.jsonl"))
    assert [(row["kind"], row["loop_kind"], row["loop_function"], row["shape_detectable"]) for row in rows] == [
        ("decreases", "entry", "steps", None),
        ("invariant", "entry", "twice", True),
    ]

    form = boss.open(f"level/{level.pk}/replace/").context["form"]
    assert (form["modular"].value(), form["function"].value()) == ("twice steps", "main")
    renamed = File("steps.c", CODE.replace(b"main", b"check"))
    boss.send(f"level/{level.pk}/replace/", file=renamed, integers="math", function="check", modular="")
    uploads.read_next_upload()
    options, headers = engine.load_reading(bytes(Replacement.objects.get().sampled))
    assert (options.function, options.modular, options.termination, headers) == ("check", (), True, ["top.h"])
