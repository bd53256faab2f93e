import io

from django.core.management import call_command

from tests.support.schema import assert_fit_schema
from tests.support.service import AREA, CUBE, FIRST


def test_the_schema_is_valid_and_needs_no_guess():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", stdout=io.StringIO())


def test_real_answers_have_exactly_the_fields_of_the_schema(cubes, squares, add_level, ada):
    add_level("broken.c")
    ada.play(squares, AREA)
    ada.play(squares, "side < 150")
    for text in ("k <= 5", "k == k", "k >= 0", CUBE):
        ada.play(cubes, text)
    answers = [("assertions/", ada.get("assertions/"))]
    ada.play(cubes, FIRST)
    for route in ("assertions/", "levels/", "levels/next/", "me/", "leaderboard/", "seasons/"):
        answers.append((route, ada.get(route)))
    answers += [("levels/{slug}/", ada.get(f"levels/{slug}/")) for slug in ("cubes", "squares", "broken", "none")]
    answers += [("levels/{slug}/preview/", ada.post("levels/cubes/preview/", text=text)) for text in ("k > 1", "k >")]
    answers += [
        ("players/{name}/", ada.get("players/ada/")),
        ("levels/{slug}/provers/", ada.get("levels/cubes/provers/")),
    ]

    assert_fit_schema(ada, answers)
