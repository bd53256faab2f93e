from config.environment import Rate
from games.models import Submission


def test_a_preview_has_an_answer_for_each_shown_row_and_stores_nothing(cubes, nobody):
    rows = nobody.get("levels/cubes/").json()["loops"][0]["rows"]
    preview = nobody.post("levels/cubes/preview/", text="k <= 2").json()
    expected = [{"holds": int(row["values"]["k"]) <= 2, "left": row["values"]["k"], "right": "2"} for row in rows]
    assert (preview["rows"], preview["holds"]) == (expected, False)
    assert not Submission.objects.exists()


def test_previews_are_limited_for_each_player(cubes, ada, bob, settings):
    settings.PREVIEW_RATE = Rate(1, 60)
    statuses = [each.post("levels/cubes/preview/", text="k > 0").status_code for each in (ada, ada, bob)]
    assert statuses == [200, 429, 200]


def test_a_preview_tells_nothing_of_another_players_counterexample(cubes, ada, bob):
    trial = {"text": "k >= 0", "counterexamples": [ada.play(cubes, "k <= 40")["id"]]}
    (row,) = ada.post("levels/cubes/preview/", **trial).json()["counterexamples"]
    assert int(row["left"]) > 40
    assert bob.post("levels/cubes/preview/", **trial).json()["counterexamples"] == []
