from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile as File

from games.models import Cohort, Decision, Level, Payout
from games.services.cohorts import rosters
from tests.support.cohorts import PARADOX_PAY, Student, add_cohort, board
from tests.support.service import AREA, Client, drain
from tests.support.staff import PASSWORD, Staff, body, csv_rows, work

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

    assert menu() == {"Cohort", "Upload"}
    add_cohort(teacher)
    assert menu() == {"Cohort", "Upload", "Decision", "Submission", "Queue", "Webhook", "Delivery"}


def test_a_superuser_makes_a_player_a_teacher(boss):
    ada = Client("ada", PASSWORD)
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


def test_a_teacher_sets_their_own_exercise_with_no_admin_and_sees_no_other_teachers(teacher, nobody):
    rival, table = Staff("rival", group="Teachers"), b"a,b\n1,2\n2,4\n3,6\n"
    for each in (rival, teacher, teacher):
        each.send("upload/add/", file=File("exam.csv", table), integers="math")
        work()
    own = Level.objects.get(upload__uploaded_by=teacher.player)
    assert (own.slug, own.state, own.private, Level.objects.count()) == ("exam-2", "ready", True, 2)
    assert nobody.get("levels/").json()["results"] == []
    assert (
        own.upload_id not in rival.listed("upload/") and rival.get(f"staff/uploads/{own.upload_id}/").status_code == 404
    )
    settings = {"slug": "class", "name": "Class", "levels": [own.slug]}
    assert "public points" in teacher.post("staff/cohorts/", **settings, pools="public").text
    assert rival.post("staff/cohorts/", **settings, pools="own").status_code == 400
    assert teacher.post("staff/cohorts/", **settings, pools="own").status_code == 201
    assert Student("sam", Cohort.objects.get()).within("levels/exam-2/").status_code == 200


def test_a_student_who_mistyped_their_id_is_told_and_their_teacher_can_seat_them(cubes, teacher):
    cohort = add_cohort(teacher, cubes)
    rosters.enrol(cohort, rosters.read("Name,ID\nAda Lovelace,007\nBob Babbage,008\n"))
    ada, bob = Student("ada", cohort, external_id="7"), Student("bob", cohort, external_id="008")
    ada.earn(cubes, 50)
    assert (ada.standing()["off_roster"], bob.standing()["off_roster"]) == (True, False)
    assert teacher.read(f"cohort/{cohort.pk}/change/").count("not on the roster") == 1
    route, place = f"staff/cohorts/class/members/{ada.member.pk}/", cohort.members.get(external_id="007").pk
    assert teacher.patch(route, place=bob.member.pk).status_code == 400
    teacher.send(f"cohort/{cohort.pk}/members/{ada.member.pk}/", step="seat", place=place)
    grades = csv_rows(teacher.get("staff/exports/gradebook.csv", cohort="class"))
    assert {(row["name"], row["external_id"], row["cubes"]) for row in grades} == {
        ("Ada Lovelace", "007", "50"),
        ("Bob Babbage", "008", "0"),
    }
    assert teacher.patch(route, place=place).status_code == 409 and not ada.standing()["off_roster"]


def test_a_cohorts_page_names_the_settings_that_would_strand_its_members(add_level, boss):
    cohort = add_cohort(boss, add_level(state="draft"), pools="cohort", pay=PARADOX_PAY)
    page = boss.read(f"cohort/{cohort.pk}/change/")
    for words in ("cannot play cubes", "never get the completion code", "nothing left to earn", "Prolific takes only"):
        assert words in page
