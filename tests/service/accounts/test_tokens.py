from config.environment import Rate
from games.models import Player
from tests.support.service import Client


def test_only_the_right_password_gives_a_token(nobody):
    Client("ada", "analytical")
    assert nobody.post("tokens/", name="ada", password="numerical").status_code == 401
    token = nobody.post("tokens/", name="Ada", password="analytical").json()["token"]
    assert nobody.get("me/", {"Authorization": f"Token {token}"}).json()["name"] == "ada"


def test_nobody_can_sign_in_as_a_guest(nobody, ada):
    assert nobody.post("tokens/", name="ada", password=ada.player.password).status_code == 401


def test_guessing_passwords_is_limited(nobody, settings):
    settings.SIGN_IN_RATE = Rate(2, 60)
    assert [nobody.post("tokens/", name="ada", password="x").status_code for _ in range(3)] == [401, 401, 429]


def test_a_revoked_token_stops_working_and_others_go_on(nobody):
    ada = Client("ada", "analytical")
    other = {"Authorization": "Token " + nobody.post("tokens/", name="ada", password="analytical").json()["token"]}
    assert ada.delete("tokens/current/").status_code == 204
    assert (ada.get("me/").status_code, nobody.get("me/", other).status_code) == (401, 200)


def test_a_banned_player_can_neither_sign_in_nor_use_a_token(nobody):
    ada = Client("ada", "analytical")
    Player.objects.update(banned=True)
    assert ada.get("me/").json()["code"] == "banned"
    assert nobody.post("tokens/", name="ada", password="analytical").status_code == 403


def test_a_token_works_as_it_was_returned(ada, nobody):
    headers = [ada.token, f"Token {ada.token}", f"token  {ada.token}", f"Basic {ada.token}", "Token"]
    assert [nobody.get("me/", {"Authorization": each}).status_code for each in headers] == [200, 200, 200, 401, 401]
