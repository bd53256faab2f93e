from tests.support.service import CUBE, FIRST, drain


def test_a_scored_assertion_has_its_verdict_translations_shape_and_versions(cubes, ada):
    submitted = ada.submit(cubes, 'FGt (Var "second") (Const 0)')
    assert ada.assertion(submitted).items() >= {"status": "queued", "verdict": None}.items()
    drain(cubes)
    scored = ada.assertion(submitted)
    assert (scored["status"], scored["verdict"], scored["translations"]["c"]) == ("scored", "detectable", "second > 0")
    assert scored["shape"]["detectable"] is True
    assert scored["engine_version"]
    assert scored["z3_version"]


def test_a_product_has_one_shape_with_or_without_its_sign(cubes, ada):
    submitted = [ada.submit(cubes, text) for text in ("2*second > 0", "2second > 0")]
    drain(cubes)
    written, unwritten = (ada.assertion(each)["shape"] for each in submitted)
    assert written and written == unwritten


def test_a_player_cannot_read_anothers_assertions(cubes, ada, bob):
    submitted = ada.submit(cubes, CUBE)
    assert bob.get(f"assertions/{submitted}/").status_code == 404
    assert bob.get("assertions/").json()["results"] == []


def test_changed_since_finds_a_revised_verdict(cubes, ada, bob):
    waiting, seen = ada.play(cubes, CUBE), ada.play(cubes, "k == k")["changed_at"]
    assert ada.get("assertions/", changed_since=seen).json()["results"] == []
    bob.play(cubes, FIRST)
    (revised,) = ada.get("assertions/", changed_since=seen).json()["results"]
    assert (revised["id"], revised["verdict"]) == (waiting["id"], "novel")
    assert revised["points"] > revised["bonus"] > 0


def test_the_list_is_newest_first_in_a_fixed_number_of_queries(cubes, ada, django_assert_num_queries):
    submitted = [ada.submit(cubes, f"k >= {n}") for n in range(5)]
    with django_assert_num_queries(2):
        first = ada.get("assertions/", limit=3, level="cubes").json()
    ada.submit(cubes, "k >= 9")
    listed = first["results"] + ada.http.get(first["next"]).json()["results"]
    assert [each["id"] for each in listed] == submitted[::-1]
