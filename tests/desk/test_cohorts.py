from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile as File

from games.models import Cohort, Decision, Payout
from tests.support.cohorts import PARADOX_PAY, Student, add_cohort, board
from tests.support.service import AREA, drain
from tests.support.staff import body

MARKUP = "<evil a='$\\frac$'>"


def test_the_form_makes_the_cohort_that_the_api_would_and_saving_it_untouched_changes_nothing(cubes, teacher):
    fields = {"name": "Study", "slug": "study", "pools": "own", "owners": "tess", "levels": ["cubes"]}
    amounts = {name: PARADOX_PAY[name] for name in ("tutorial", "level", "period", "cap")}
    assert (
        "must close after"
        in teacher.send("cohort/add/", **fields, opens_at="2030-01-02T09:00", closes_at="2030-01-01T09:00").text
    )
    teacher.send("cohort/add/", **fields, **amounts, enough_minutes="1.5")
    before = teacher.patch("staff/cohorts/study/", closes_at="2030-01-01T23:59:59Z").json()
    assert (before["pay"], before["enough_seconds"], before["levels"]) == (PARADOX_PAY, 90, ["cubes"])
    page = f"cohort/{Cohort.objects.get().pk}/settings/"
    shown = {field.name: field.value() for field in teacher.open(page).context["form"] if field.value() is not None}
    assert "Saved." in teacher.send(page, **shown | {"closes_at": "2030-01-01T23:59"}).text
    assert teacher.get("staff/cohorts/study/").json() == before


def test_a_teachers_menu_has_cohorts_and_once_they_own_one_its_assertions_and_webhooks(teacher):
    def menu():
        return {
            each["object_name"] for app in teacher.browser.get("/admin/").context["app_list"] for each in app["models"]
        }

    assert menu() == {"Cohort"}
    add_cohort(teacher)
    assert menu() == {"Cohort", "Submission", "Queue", "Webhook", "Delivery"}


def test_a_superuser_makes_a_player_a_teacher(boss, ada):
    boss.act("player/", "make_teacher", [ada.player.pk])
    assert ada.post("staff/cohorts/", slug="a", name="A", pools="own", levels=[]).status_code == 201


def test_an_owner_reviews_the_cohorts_own_pools_and_a_reviewer_the_publics(squares, teacher, reviewer):
    sam, tia = (
        Student("sam", add_cohort(teacher, squares)),
        Student("tia", add_cohort(teacher, squares, slug="open", pools="public")),
    )
    private, public = (each.play(squares, AREA)["id"] for each in (sam, tia))
    assert (teacher.listed("queue/"), reviewer.listed("queue/")) == ([private], [public])
    assert teacher.send(f"submission/{public}/change/", review="accepted").status_code == 403
    assert teacher.post("staff/decisions/", assertions=[public], review="accepted").status_code == 404
    assert reviewer.get(f"staff/assertions/{public}/").json()["cohort"] is None
    assert not Decision.objects.exists()
    teacher.send(f"queue/{private}/change/", review="accepted")
    drain(squares)
    assert [name for name, _ in board(sam, cohort="class")] == ["sam"]


def test_only_the_button_records_a_payout(cubes, teacher, clock):
    cohort = add_cohort(teacher, cubes, pay=PARADOX_PAY, closes_at=clock.now + timedelta(hours=1))
    Student("sam", cohort, external_id="P1").earn(cubes, 5)
    page = f"cohort/{cohort.pk}/"
    teacher.send(f"{page}change/", step="pay")
    clock.wait(hours=2)
    assert ",0.25," in body(teacher.open(f"{page}export/", file="payouts.csv"))
    assert teacher.open(f"{page}export/", file="payouts.csv", platform="prolific").status_code == 404
    assert not Payout.objects.exists()
    assert ["Recorded payout 1" in teacher.send(f"{page}change/", step="pay").text for _ in range(2)] == [True, False]
    assert body(teacher.open(f"{page}export/", file="payouts.csv", platform="prolific", payout=1)) == "P1,0.25\n"


def test_a_bad_roster_is_refused_on_its_page_and_users_text_stays_text(cubes, teacher):
    cohort = add_cohort(teacher, cubes, consent=MARKUP, pay=PARADOX_PAY)
    teacher.patch("staff/cohorts/class/", name=MARKUP)
    page = f"cohort/{cohort.pk}/"
    assert "not UTF-8" in teacher.send(f"{page}change/", step="roster", roster=File("a.csv", b"Name\n\xe9")).text
    roster = f"Name,ID,Section\n{MARKUP},{MARKUP},{MARKUP}\n{MARKUP}2,,\n"
    pages = [teacher.send(f"{page}change/", step="roster", roster=File("a.csv", roster.encode())).text]
    eve = Student(MARKUP, cohort, external_id=MARKUP, consented=True)
    eve.earn(cubes, 5, proves=True)
    pages += [
        teacher.read(each)
        for each in ("cohort/", f"{page}change/", f"{page}settings/", f"{page}members/{eve.member.pk}/")
    ]
    pages.append(teacher.act("cohort/", "compare", [cohort.pk]).text)
    assert pages[-1].count("<svg") - pages[1].count("<svg") == 6
    assert [("&lt;evil" in each, "<evil" in each) for each in pages] == [(True, False)] * 6
