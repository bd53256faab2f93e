import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.test import Client as Browser
from django.utils import timezone

from config.environment import Rate
from games.api.urls import urlpatterns
from games.models import Award, Decision, Delivery, Level, Player, Rescoring, Season, Solution, Standing, Submission
from games.services.boards import uploads as board_uploads
from games.services.levels import importing, uploads
from games.services.play import rescoring_requests, reviewing
from tests.support.board_play import first, play
from tests.support.cohorts import Student, add_cohort
from tests.support.service import Client, reject
from tests.support.staff import PASSWORD, Staff
from tests.support.webhooks import add_webhook

REVIEWING = {"submission", "queue", "decision"}


@pytest.fixture
def pages(proved_cubes, board, boss):
    """Every page of every model in the admin, with the id of a real record where it takes one."""
    Season.objects.create(slug="now", name="Now", starts_at=timezone.now())
    uploads.queue_upload("a.c", b"", importing.Options())
    rescoring_requests.request({}, dry_run=True)
    reject(Submission.objects.all()[:1], boss.player)
    Delivery.objects.create(webhook=add_webhook("https://grader.test/"), type="cohort.closed", data={})
    member = Student("sam", add_cohort(boss, proved_cubes)).member
    play(boss, board, first(1))
    upload = board_uploads.queue_upload("a.cnf", b"", boss.player, practice=False, private=False)
    named = {"<int:member_id>": member.pk, "<int:upload_id>": upload.pk, "<slug:which>": "solution"}
    admin.autodiscover()
    found = []
    for model, desk in admin.site._registry.items():
        for pattern in desk.urls:
            if pattern.name:
                rest = str(pattern.pattern)
                for each in re.findall("<[^>]+>", rest):
                    rest = rest.replace(each, str(named.get(each) or model.objects.first().pk))
                found.append(
                    (model._meta.model_name, f"/admin/{model._meta.app_label}/{model._meta.model_name}/{rest}")
                )
    return found


def staff_routes():
    readable = (str(each.pattern) for each in urlpatterns if hasattr(each.callback.view_class, "get"))
    routes = [route for route in readable if route.startswith("staff/")]
    return [re.sub("<.*?>", "1", route.replace("<str:ending>", "csv")) for route in routes]


def test_the_reviewers_group_exists_after_migrating(db):
    held = Group.objects.get(name="Reviewers").permissions.values_list("codename", flat=True)
    assert set(held) == {"review_assertions", "view_submission", "view_decision"}


def test_a_reviewer_is_refused_every_page_but_those_of_reviewing(pages, reviewer):
    others = [page for model, page in pages if model not in REVIEWING]
    assert len(others) > 30
    for page in others:
        assert (page, reviewer.browser.get(page).status_code) == (page, 403)
        assert (page, reviewer.browser.post(page, {"step": "retire"}).status_code) == (page, 403)
    menu = reviewer.browser.get("/admin/").context["app_list"]
    assert {model["object_name"].lower() for app in menu for model in app["models"]} == REVIEWING
    lookup = {"app_label": "games", "model_name": "submission", "field_name": "player"}
    assert reviewer.browser.get("/admin/autocomplete/", lookup).status_code == 403


def test_staff_with_no_permission_are_refused_every_page_and_route(pages):
    idle = Staff("idle")
    assert {idle.browser.get(page).status_code for _, page in pages} == {403}
    assert {idle.get(route).status_code for route in staff_routes()} == {403}


def test_a_reviewer_is_refused_every_staff_route_but_those_of_reviewing(reviewer):
    refused = {route for route in staff_routes() if reviewer.get(route).status_code == 403}
    reviewing_routes = {"staff/assertions/", "staff/assertions/1/", "staff/queue/", "staff/decisions/"}
    assert set(staff_routes()) - refused == reviewing_routes


def test_players_and_strangers_are_refused_every_staff_route(ada, nobody):
    ada.player.groups.add(reviewing.reviewers())
    for client, status in ((ada, 403), (nobody, 401)):
        assert {client.get(route).status_code for route in staff_routes()} == {status}
        assert client.post("staff/decisions/", assertions=[1], review="accepted").status_code == status


def test_leave_to_read_assertions_is_not_leave_to_decide_them(proved_cubes):
    reader, some = Staff("reader", may=["view_submission", "view_decision"]), Submission.objects.first().pk
    assert reader.send(f"submission/{some}/change/", review="rejected").status_code == 403
    assert reader.post("staff/decisions/", assertions=[some], review="rejected").status_code == 403
    reader.act("submission/", "reject", [some])
    assert not Decision.objects.exists()


def test_not_even_a_superuser_can_edit_or_delete_a_score(pages, boss):
    def stored():
        models = Submission, Solution, Award, Standing, Decision, Rescoring
        return [list(model.objects.values()) for model in models], Level.objects.count(), Player.objects.count()

    before = stored()
    for model, page in pages:
        if model not in ("group", "season", "webhook"):
            if page.endswith("/delete/"):
                assert (page, boss.browser.post(page, {"post": "yes"}).status_code) == (page, 403)
            everything = {"action": "delete_selected", "_selected_action": [1], "select_across": 1, "post": "yes"}
            boss.browser.post(page, {"points": 9, "verdict": "novel", "weight": 9, "_save": 1} | everything)
    assert stored() == before


def test_a_superuser_can_open_every_page_that_is_not_switched_off(pages, boss):
    statuses = {page: boss.browser.get(page, follow=True).status_code for _, page in pages}
    assert all(status == 200 or page.endswith(("/add/", "/delete/")) for page, status in statuses.items()), statuses


def test_a_banned_member_of_staff_loses_the_desk_at_once(boss):
    Player.objects.update(banned=True)
    assert boss.open("submission/").status_code == 403
    assert "banned" in Browser().post("/admin/login/", {"username": "Boss", "password": PASSWORD}).text


def test_signing_in_at_the_desk_has_the_apis_limit(boss, settings):
    settings.SIGN_IN_RATE = Rate(1, 60)
    Browser().post("/admin/login/", {"username": "boss", "password": "wrong"})
    assert "The limit on sign-ins" in Browser().post("/admin/login/", {"username": "boss", "password": PASSWORD}).text


def test_only_a_superuser_appoints_or_changes_staff(boss):
    ada = Client("ada", PASSWORD)
    moderator = Staff("mo", may=["change_player"])
    moderator.send(f"player/{ada.player.pk}/change/", username="ada", hidden="on", is_staff="on", is_superuser="on")
    moderator.act("player/", "make_reviewer", [ada.player.pk])
    moderator.act("player/", "ban", [boss.player.pk])
    assert moderator.open(f"player/{boss.player.pk}/password/").status_code == 403
    assert Player.objects.values_list("hidden", "is_staff", "is_superuser").get(username="ada") == (True, False, False)
    boss.act("player/", "make_reviewer", [ada.player.pk])
    assert ada.get("staff/queue/").status_code == 200
