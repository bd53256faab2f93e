from games.services.accounts import players
from tests.support.service import Client


def test_a_guest_can_set_a_password_and_sign_in_with_it(ada, nobody):
    assert ada.post("me/password/", password="analytical").status_code == 204
    assert ada.get("me/").json()["guest"] is False
    assert nobody.post("tokens/", name="ada", password="analytical").status_code == 200


def test_changing_a_password_needs_the_current_one_and_revokes_other_tokens(ada, nobody):
    ada.post("me/password/", password="analytical")
    other = {"Authorization": f"Token {players.issue_token(ada.player)}"}
    assert ada.post("me/password/", password="difference").status_code == 403
    assert ada.post("me/password/", password="difference", current_password="analytical").status_code == 204
    assert (ada.get("me/").status_code, nobody.get("me/", other).status_code) == (200, 401)


def test_a_player_can_revoke_every_token(ada, bob):
    players.issue_token(ada.player)
    assert ada.delete("me/tokens/").status_code == 204
    assert (ada.player.tokens.count(), bob.player.tokens.count()) == (0, 1)


def test_a_newcomer_has_no_rank(ada):
    assert ada.get("me/").json().items() >= {"points": 0, "rank": None}.items()


def test_a_name_with_a_password_cannot_be_changed(db):
    assert Client("settled", "analytical").post("me/name/", name="other").status_code == 403
