from django.core.files.uploadedfile import SimpleUploadedFile as File

from games.models import Board, Upload
from tests.support.board_play import first, play, ranking
from tests.support.cohorts import Student, add_cohort
from tests.support.staff import Staff, csv_rows, work

MARKUP = "<b>$x^$"


def test_a_boards_page_plots_its_cost_against_the_machines(board, ada, boss):
    play(ada, board, first(3))
    play(Student(MARKUP, add_cohort(boss, boards=["pairs"])), board, first(4), cohort="class")
    page = boss.open(f"board/{board.pk}/change/")
    assert page.context["pools"] == [("players", 170, 1), (f"class: {MARKUP}", 160, 1)]
    assert all(f">{label}</text>" in page.text for label in ("players", "greedy", "search")) and MARKUP not in page.text
    assert "170" in boss.read("board/") and "pairs" in boss.read("award/")


def test_the_machines_run_again_from_the_desk_after_a_preview(board, ada, boss):
    play(ada, board, first(12))
    for step, points in (("preview", 1000), ("redetect", 300)):
        boss.send(f"board/{board.pk}/change/", step=step, seconds=30)
        work()
        assert "search went from 100 to 0" in boss.read(f"board/{board.pk}/change/")
        assert ranking(ada) == [("ada", points)]


def test_a_retired_board_takes_no_solution_and_settings_are_saved(board, ada, boss):
    boss.send(f"board/{board.pk}/change/", step="retire")
    boss.send(f"board/{board.pk}/change/", step="save", title="Twos", hint="")
    assert ada.post("boards/pairs/solutions/", assignment=first(1)).status_code == 404
    assert ada.get("boards/pairs/").json()["title"] == "Twos"


def test_a_viewer_changes_nothing_and_sees_no_other_owners_pool(board, boss, reviewer):
    play(Student("cy", add_cohort(boss, boards=["pairs"])), board, first(4), cohort="class")
    viewer, page = Staff("vic", may=["view_board", "view_solution"]), f"board/{board.pk}/change/"
    assert [viewer.send(page, step=step, seconds=1).status_code for step in ("retire", "redetect")] == [403, 403]
    assert (viewer.open(page).context["pools"], viewer.listed("solution/")) == ([("players", 200, 0)], [])
    assert reviewer.open(f"board/{board.pk}/file/solution/").status_code == 403
    assert reviewer.get("staff/boards/pairs/solution/").status_code == 403
    assert Board.objects.get().state == "ready"


def test_solutions_leaderboards_and_results_can_be_downloaded(board, ada, boss):
    play(ada, board, first(12))
    for response in (
        boss.open("export/", file="solutions.csv"),
        boss.get("staff/exports/solutions.csv", board="pairs"),
    ):
        assert [(each["player"], each["cost"], each["beyond"]) for each in csv_rows(response)] == [("ada", "80", "500")]
    for response in (boss.open("export/", file="boards.csv"), boss.get("staff/exports/leaderboard.csv", game="boards")):
        assert [(each["name"], each["points"]) for each in csv_rows(response)] == [("ada", "1000")]
    assert csv_rows(boss.get("staff/exports/leaderboard.csv")) == []
    for response in (boss.open(f"board/{board.pk}/file/solution/"), boss.get("staff/boards/pairs/solution/")):
        assert response.text.endswith(f"v {first(12)}\n")


def upload(staff, name, content, **fields):
    """The page that its sender ends on."""
    waiting = staff.send("board/add/", file=File(name, content), **fields)
    assert "A worker is reading" in waiting.text
    work()
    return staff.browser.get(waiting.redirect_chain[-1][0], follow=True).text


def test_an_uploaded_file_becomes_a_board_once_and_a_broken_one_is_refused_with_its_line(db, nobody):
    uploader = Staff("una", may=["add_board"])
    page = upload(uploader, "two.wcnf", b"h 1 2 0\n3 -1 0\n4 -2 0\n", private="on")
    assert "search (optimal)" in page and "only practice" in page and "1970-Jan" not in page
    assert list(Board.objects.values_list("slug", "search_cost", "private")) == [("two", 3, True)]
    assert "nothing was added" in upload(uploader, "again.wcnf", b"c a comment\nh 1 2 0\n3 -1 0\n4 -2 0\n")
    assert "bad.wcnf:2: &quot;x&quot; is not a whole number" in upload(uploader, "bad.wcnf", b"1 1 0\n1 x 0\n")
    assert (Board.objects.count(), Upload.objects.filter(state="failed").count()) == (1, 1)
    assert Staff("tom", may=["add_upload", "change_board"]).send("board/add/").status_code == 403
