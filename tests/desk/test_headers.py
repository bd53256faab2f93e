import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from games.models import Level, Upload
from games.services.levels import importing, pack, uploads
from tests.support.staff import Staff, work

CODE = """#include "lib/climb.h"
int unused(void) { return 0; }
int climb(int n) { int i = 0; while (i < n) i++; return i; }
"""
HEADER = "typedef int spare_t;\n/*@ requires 0 <= top <= TOP;\n    ensures \\result == top; */\nint climb(int top);\n"


def post(staff, **body):
    return staff.http.post("/api/v1/staff/uploads/", body, format="json")


def read_uploads():
    while uploads.read_next_upload():
        pass


def test_the_desk_takes_a_file_with_its_headers(boss):
    saved_on_windows = ("\ufeff" + HEADER.replace("\n", "\r\n")).encode()
    headers = [File("climb.h", saved_on_windows), File("empty.h", b"")]
    fields = {"difficulty": 2, "integers": "math", "defines": "TOP=9"}
    boss.send("upload/add/", file=File("climb.c", CODE.encode()), headers=headers, **fields)
    work()
    level = Level.objects.get()
    [goal] = level.data.goal_parts
    assert level.data.source.split("\n")[goal["line"] - 1].strip() == "ensures \\result == top; */"
    page = boss.read(f"level/{level.pk}/change/")
    assert "<td>3</td><td>goal</td>" in page and "spare_t" not in page and "unused" not in page
    assert f"level/{level.pk}/change/" in boss.read(f"upload/{level.upload_id}/change/")


@pytest.mark.parametrize(
    ("headers", "message"), [([("a.h", b"\xff")], "not UTF-8"), ([("a.h", b"1"), ("a.h", b"2")], "Two of these")]
)
def test_unusable_headers_are_refused_at_once(boss, headers, message):
    files = {"file": File("climb.c", CODE.encode()), "headers": [File(*each) for each in headers]}
    assert message in boss.send("upload/add/", difficulty=2, integers="math", **files).text
    assert not Upload.objects.exists()


def test_the_staff_api_takes_a_file_with_its_headers(boss):
    body = {"name": "climb.c", "code": CODE, "headers": {"all.h": HEADER}, "defines": ["TOP=9"]}
    assert post(Staff("helper"), **body).status_code == 403
    assert post(boss, **body, contracts="other.h").status_code == 400
    posted = post(boss, **body, contracts="all.h")
    read_uploads()
    shown = boss.get(f"staff/uploads/{posted.json()['id']}/").json()
    assert (posted.status_code, shown["status"], shown["levels"]) == (202, "done", ["climb"])
    assert "ensures" in Level.objects.get().data.source


def test_an_upload_opens_no_file_of_the_server(boss, tmp_path):
    (tmp_path / "top.h").write_text("#define TOP 9")
    code = f'#include "{tmp_path}/top.h"\n#include <top.h>\nvoid f(int i) {{ while (i < TOP) i++; }}'
    posted = post(boss, name="f.c", code=code, include_folders=[str(tmp_path)])
    read_uploads()
    assert '"TOP" is not declared' in boss.get(f"staff/uploads/{posted.json()['id']}/").json()["error"]


def test_a_change_to_a_header_is_a_change_to_the_file(db, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "climb.c").write_text(CODE)
    changes = []
    for top in "889":
        (tmp_path / "lib/climb.h").write_text(HEADER.replace("TOP", top))
        changes += [each.change for each in importing.import_file(tmp_path / "climb.c", importing.Options())]
    assert changes == ["added", "unchanged", "replaced"]


def test_a_packs_level_may_have_headers(db, tmp_path):
    (tmp_path / "more/lib").mkdir(parents=True)
    (tmp_path / "climb.c").write_text(CODE)
    (tmp_path / "more/lib/climb.h").write_text(HEADER)
    keys = 'title = "A"\ndifficulty = 1\nhint = ""\ninclude_folders = ["more"]\ndefines = ["TOP=9"]'
    (tmp_path / "pack.toml").write_text(f"[climb]\n{keys}")
    assert pack.queue_pack(tmp_path) == 1
    read_uploads()
    assert "ensures" in Level.objects.get().data.source
    assert pack.queue_pack(tmp_path) == 0
