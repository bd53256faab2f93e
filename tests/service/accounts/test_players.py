import pytest

from config.environment import Rate
from games.models import Player, Token
from games.services.accounts import players
from tests.support.service import CUBE, Client


def test_a_guest_gets_a_token_that_is_stored_only_as_a_hash(nobody):
    response = nobody.post("players/", name="ada")
    token = response.json()["token"]
    assert (response.status_code, response.json()["name"]) == (201, "ada")
    assert nobody.get("me/", {"Authorization": f"Token {token}"}).json()["guest"] is True
    assert token not in Token.objects.get().digest


@pytest.mark.parametrize("name", ["ada", "ADA", " Ada ", "ａｄａ"])
def test_a_name_that_looks_like_a_taken_one_is_refused(nobody, ada, name):
    assert nobody.post("players/", name=name).status_code == 409


@pytest.mark.parametrize("name", ["", "  ", "..", "a\0b", "a\nb", "a\u202eb", "a" * 65, 7, None])
def test_an_unusable_name_is_refused(nobody, name):
    response = nobody.post("players/", name=name)
    assert (response.status_code, list(response.json()["fields"])) == (400, ["name"])


def test_registration_is_limited_whatever_the_client_says_its_address_is(nobody, settings):
    settings.REGISTER_RATE = Rate(2, 60)
    answers = [nobody.post("players/", {"X-Forwarded-For": f"192.0.2.{n}"}, name=f"p{n}") for n in range(3)]
    assert [each.status_code for each in answers] == [201, 201, 429]
    assert "2 in 60 seconds" in answers[-1].json()["detail"]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60


def test_behind_a_proxy_the_address_that_it_added_is_the_one_limited(nobody, settings):
    settings.REGISTER_RATE, settings.PROXIES = Rate(1, 60), 1
    chains = ["192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1"]
    answers = [nobody.post("players/", {"X-Forwarded-For": each}, name=each) for each in chains]
    assert [each.status_code for each in answers] == [201, 201, 429]


def test_a_failure_of_ours_uses_no_allowance(nobody, settings, monkeypatch):
    settings.REGISTER_RATE = Rate(1, 60)
    nobody.http.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr(players, "issue_token", lambda player: 1 / 0)
        assert nobody.post("players/", name="ada").status_code == 500
    assert nobody.post("players/", name="ada").status_code == 201


def test_a_profile_shows_only_novel_assertions(proved_cubes, ada, nobody):
    ada.play(proved_cubes, "k <= 5")
    profile = nobody.get("players/ADA/").json()
    assert [each["text"] for each in profile["assertions"]] == [CUBE]
    assert (profile["points"], profile["proved_levels"]) == (ada.get("me/").json()["points"], ["cubes"])


def test_a_name_with_a_slash_has_a_profile(nobody):
    Client("</b> & co")
    assert nobody.get("players/%3C%2Fb%3E%20%26%20co/").json()["name"] == "</b> & co"


@pytest.mark.parametrize("flag", ["hidden", "banned"])
def test_a_hidden_or_banned_player_is_in_no_public_view(proved_cubes, nobody, flag):
    views = [
        "leaderboard/",
        "leaderboard/?level=cubes",
        "levels/cubes/",
        "levels/cubes/provers/",
        "levels/cubes/proof/",
    ]
    before = [nobody.get(view).content for view in views]
    assert all(b"bob" in content for content in before)

    bob = Player.objects.get(username="bob")
    setattr(bob, flag, True)
    bob.save()
    assert not any(b"bob" in nobody.get(view).content for view in views)
    assert nobody.get("players/bob/").status_code == nobody.get("leaderboard/", around="bob").status_code == 404

    setattr(bob, flag, False)
    bob.save()
    assert [nobody.get(view).content for view in views] == before
