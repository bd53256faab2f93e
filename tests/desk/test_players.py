import pytest
from django.core.management import CommandError, call_command

from games.models import Player, Season
from tests.support.service import CUBE, FIRST, Client

PUBLIC = ["leaderboard/", "leaderboard/?level=cubes", "leaderboard/?season=all", "leaderboard/?around=bob"]
PUBLIC += ["levels/cubes/", "levels/cubes/provers/", "levels/cubes/proof/", "players/zelda/"]


def create_season(boss, slug="all", start="2020-01-01"):
    return boss.send("season/add/", name=slug.title(), slug=slug, starts_at_0=start, starts_at_1="00:00")


@pytest.mark.parametrize(("action", "undo"), [("hide", "unhide"), ("ban", "unban")])
def test_a_hidden_or_banned_player_leaves_every_public_view_and_can_return(cubes, bob, boss, nobody, action, undo):
    zelda = Client("zelda")
    zelda.play(cubes, CUBE)
    bob.play(cubes, FIRST)
    create_season(boss)
    before = {route: nobody.get(route) for route in PUBLIC}
    assert all(b"zelda" in answer.content for answer in before.values())

    boss.act("player/", action, [zelda.player.pk])
    for route, old in before.items():
        answer = nobody.get(route, headers={"If-None-Match": old["ETag"]})
        assert answer.status_code in (200, 404) and b"zelda" not in answer.content, route
    assert zelda.get("me/").status_code == (403 if action == "ban" else 200)

    boss.act("player/", undo, [zelda.player.pk])
    for route, old in before.items():
        assert nobody.get(route, headers={"If-None-Match": old["ETag"]}).status_code == 304, route


def test_an_admin_cannot_ban_themselves(boss):
    assert "cannot ban yourself" in boss.act("player/", "ban", [boss.player.pk]).text
    assert not Player.objects.get().banned


def test_hiding_a_player_by_their_form_leaves_their_name_as_it_was(boss):
    player = Client("x² ﬁ").player
    boss.send(f"player/{player.pk}/change/", username="x² ﬁ", hidden="on")
    assert Player.objects.values_list("username", "hidden").get(pk=player.pk) == ("x² ﬁ", True)


def test_a_new_account_cannot_take_a_players_name(boss, ada):
    given = {"password1": "a long password", "password2": "a long password", "usable_password": "true"}
    assert boss.send("player/add/", username="ADA", **given).context["errors"]
    boss.send("player/add/", username="tutor", **given)
    assert sorted(Player.objects.values_list("username", flat=True)) == ["ada", "boss", "tutor"]


def test_a_guest_cannot_be_made_staff_in_any_way(boss, ada):
    for action in ("make_reviewer", "make_teacher"):
        assert "ada is a guest" in boss.act("player/", action, [ada.player.pk]).text
    assert "ada is a guest" in boss.send(f"player/{ada.player.pk}/change/", username="ada", is_staff="on").text
    assert Player.objects.values_list("is_staff", "groups").get(username="ada") == (False, None)


def test_an_admin_cannot_take_a_players_name_in_another_case(ada):
    with pytest.raises(CommandError, match='"ada" is taken'):
        call_command("createsuperuser", "--noinput", "--username", "ADA", "--email", "")


def test_seasons_cannot_overlap_and_deleting_one_keeps_its_points(proved_cubes, boss, nobody):
    overall = nobody.get("leaderboard/").json()
    create_season(boss)
    assert nobody.get("leaderboard/", season="all").json() == overall
    assert "overlaps" in create_season(boss, "later", "2021-01-01").text
    boss.send(f"season/{Season.objects.get().pk}/delete/", post="yes")
    assert (Season.objects.count(), nobody.get("leaderboard/").json()) == (0, overall)
