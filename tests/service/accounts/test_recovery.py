import re
from datetime import datetime, timedelta
from unittest.mock import patch

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import default_token_generator
from django.core.management import call_command

from config.environment import Rate
from games.models import Player
from games.services.accounts import players, recovery
from tests.support.service import Client

OLD, NEW = "analytical", "difference"


@pytest.fixture
def ada(db):
    ada = Client("ada")
    ada.code = ada.post("me/password/", password=OLD)["Recovery-Code"]
    return ada


@pytest.fixture
def mail(ada, settings, mailoutbox):
    settings.SENDS_MAIL, settings.SITE_URL = True, "https://play.example"
    assert ada.post("me/email/", email="Ada@example.org", current_password=OLD).status_code == 204
    return mailoutbox


def by_code(code, name="ada"):
    return Client().post("recovery/code/", name=name, recovery_code=code, password=NEW)


def ask(mail, email="ada@example.org", headers=None):
    """The key in the latest mail."""
    assert Client().post("recovery/email/", headers, email=email).status_code == 204
    recovery.send_links()
    return mail and re.search(r"^https://play\.example/#/reset/(\S+)$", mail[-1].body, re.MULTILINE)[1]


def by_link(key):
    return Client().post("recovery/link/", key=key, password=NEW)


def assert_was_reset(ada, answer):
    nobody = Client()
    assert nobody.get("me/", {"Authorization": f"Token {answer.json()['token']}"}).json()["name"] == "ada"
    assert (ada.get("me/").status_code, by_code(ada.code).status_code) == (401, 401)
    assert [nobody.post("tokens/", name="ada", password=each).status_code for each in (OLD, NEW)] == [401, 200]
    assert by_code(answer.json()["recovery_code"]).status_code == 200


def test_registering_with_a_password_gives_a_code_and_a_guest_gets_none(nobody):
    code = nobody.post("players/", name="bob", password=OLD).json()["recovery_code"]
    assert code not in str(Player.objects.values().get())
    assert by_code(code, "bob").status_code == 200
    assert nobody.post("players/", name="cyd").json()["recovery_code"] is None
    assert {by_code(each, "cyd").status_code for each in ("-", code)} == {401}


def test_a_code_sets_a_password_once_however_it_is_typed_and_revokes_old_tokens(ada):
    assert_was_reset(ada, by_code(f" {ada.code.lower().replace('-', ' ')}\n", "ADA"))


def test_a_wrong_code_and_an_unknown_name_get_one_answer_and_guesses_are_limited(ada, settings):
    settings.SIGN_IN_RATE = Rate(2, 60)
    assert by_code("wrong").json() == by_code(ada.code, "nobody").json()
    assert by_code(ada.code).status_code == 429


def test_a_new_code_needs_the_password_and_replaces_the_old(ada, bob):
    assert (ada.post("me/recovery-code/").status_code, bob.post("me/recovery-code/").status_code) == (403, 403)
    code = ada.post("me/recovery-code/", current_password=OLD).json()["recovery_code"]
    assert (by_code(ada.code).status_code, by_code(code).status_code) == (401, 200)


def test_a_banned_player_cannot_reset_and_keeps_the_code(ada):
    Player.objects.update(banned=True)
    assert by_code(ada.code).status_code == 403
    Player.objects.update(banned=False)
    assert by_code(ada.code).status_code == 200


def test_a_link_sets_a_password_once_and_revokes_old_tokens(ada, mail):
    key = ask(mail)
    assert mail[0].to == ["Ada@example.org"]
    assert_was_reset(ada, by_link(key))
    assert by_link(key).status_code == 401


def test_a_link_is_not_built_from_the_host_header(mail, settings):
    settings.ALLOWED_HOSTS = ["*"]
    assert ask(mail, headers={"Host": "elsewhere.example"})
    assert "elsewhere" not in mail[0].body


def test_asking_shows_nothing_of_who_has_an_address_and_one_address_gets_few_mails(mail, nobody):
    answers = [nobody.post("recovery/email/", email=each) for each in ("ada@example.org", "who@example.org")]
    assert ({(each.status_code, each.content) for each in answers}, mail) == ({(204, b"")}, [])
    for _ in range(5):
        ask(mail, "ADA@example.org")
    assert len(mail) == 2


def test_players_who_share_an_address_share_one_mail(mail):
    Client("twin", OLD).post("me/email/", email="ada@example.org", current_password=OLD)
    ask(mail)
    (letter,) = mail
    assert [by_link(key).json()["name"] for key in re.findall(r"/reset/(\S+)", letter.body)] == ["ada", "twin"]


def test_a_link_ends_after_an_hour_or_with_its_address(ada, mail):
    key = ask(mail)
    with patch.object(type(default_token_generator), "_now", lambda _: datetime.now() + timedelta(minutes=61)):
        assert by_link(key).status_code == 401
    assert ada.post("me/email/", email="").status_code == 403
    ada.post("me/email/", email="", current_password=OLD)
    assert {by_link(each).status_code for each in (key, "-", "é-1", "z" * 13 + "-1-1", "z" * 50)} == {401}


def test_a_mail_server_that_is_down_is_logged_and_stops_nothing(mail, caplog):
    with patch.object(recovery, "send_mail", side_effect=ConnectionRefusedError):
        ask(mail)
    assert "was not sent" in caplog.text
    assert ask(mail)


def test_without_mail_the_site_says_so_and_takes_no_address(ada, nobody):
    assert nobody.get("recovery/").json() == {"by_email": False}
    assert nobody.post("recovery/email/", email="ada@example.org").status_code == 409
    assert ada.post("me/email/", email="ada@example.org", current_password=OLD).status_code == 409


@pytest.mark.parametrize("way", ["desk", "taken away", "command"])
def test_an_admins_reset_revokes_the_tokens_and_the_code(ada, boss, way):
    page = f"player/{ada.player.pk}/password/"
    if way == "desk":
        boss.send(page, password1=NEW, password2=NEW, usable_password="true")
    elif way == "taken away":
        boss.send(page, usable_password="false", **{"unset-password": "1"})
    else:
        with patch("getpass.getpass", return_value=NEW):
            call_command("changepassword", "ada")
    assert (ada.get("me/").status_code, by_code(ada.code).status_code, boss.get("me/").status_code) == (401, 401, 200)


def test_neither_a_stronger_hash_nor_an_admins_other_change_is_a_reset(ada, boss):
    Player.objects.filter(username="ada").update(password=make_password(OLD, salt="short"))
    assert "$short$" not in players.sign_in("ada", OLD).password
    boss.send(f"player/{ada.player.pk}/change/", username="ada", hidden="on")
    assert ada.get("me/").json().items() >= {"hidden": True, "has_recovery_code": True}.items()
