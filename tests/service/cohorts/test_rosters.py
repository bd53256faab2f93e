from dataclasses import astuple

import pytest

from games.services.cohorts import rosters
from games.services.errors import Unfit
from tests.support.cohorts import add_cohort

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,"Lab 1, loops (71)",Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Núñez, Ana",501,00123,anunez,Lab A,9.00,90.0
"Okoro, Ben",502,,bokoro,Lab A and Lab B,,
"Student, Test",599,,7f3a9c,Lab A and Lab B,,
"""
MOODLE = """"First name","Last name","ID number",Institution,Department,"Email address",Groups,"Course total (Real)"
Ana,Núñez,00123,,,ana@example.edu,"Lab A, Team 1",-
Ben,Okoro,,,,ben@example.edu,,-
"""
BLACKBOARD = """\ufeff"Last Name","First Name","Username","Student ID","Last Access","Availability","Lab |71"
"Núñez","Ana","anunez","00123","2030-01-05 10:00:00","Yes",""
"Okoro","Ben","bokoro","","","Yes",""
"Tess_PreviewUser","Tess","tess_previewuser","","","Yes",""
"""
CLASSROOM = """Last Name,First Name,Email Address,Lab 1
Date,,,5-Jan-2030
Points,,,100
Núñez,Ana,ana@example.edu,90
Okoro,Ben,ben@example.edu,
"""
PLAIN = "Name,Student ID,Section\nAna Núñez,00123,A\nBen Okoro,7,B\n"


def students(text):
    return [astuple(each) for each in rosters.read(text).students]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CANVAS, [("00123", "Núñez, Ana", "", "Lab A"), ("bokoro", "Okoro, Ben", "", "Lab A and Lab B")]),
        (
            MOODLE,
            [
                ("00123", "Ana Núñez", "ana@example.edu", "Lab A, Team 1"),
                ("ben@example.edu", "Ben Okoro", "ben@example.edu", ""),
            ],
        ),
        (BLACKBOARD, [("00123", "Ana Núñez", "", ""), ("bokoro", "Ben Okoro", "", "")]),
        (
            CLASSROOM,
            [
                ("ana@example.edu", "Ana Núñez", "ana@example.edu", ""),
                ("ben@example.edu", "Ben Okoro", "ben@example.edu", ""),
            ],
        ),
        ("name\nAna\nBen\n", [("Ana", "Ana", "", ""), ("Ben", "Ben", "", "")]),
    ],
    ids=["canvas", "moodle", "blackboard", "classroom", "names"],
)
def test_each_systems_export_gives_its_students_and_nobody_else(text, expected):
    assert students(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t").replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "sep=;\n" + PLAIN.replace(",", " ; "),
        "Loops 101, spring\n\n" + PLAIN.replace("\n", ",,\n") + ",,,,\n",
        PLAIN.replace("Student ID", "STUDENT_ID") + PLAIN.replace("Student ID", "STUDENT_ID"),
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it_gives_the_same_students(text):
    assert students(text) == students(PLAIN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.encode("utf-16"), "not UTF-8"),
        (PLAIN.encode("cp1252"), "not UTF-8"),
        (b"ana@example.edu\nben@example.edu\n", "no header"),
        (b"Name,Email\n", "no student"),
        (
            PLAIN.replace(",7,", ",00123,").encode(),
            "Line 3: Ben Okoro has the id 00123, and so has Ana Núñez on line 2",
        ),
        (PLAIN.replace("00123", "1.23E+11").encode(), "Line 2: a spreadsheet has rounded"),
        (PLAIN.replace("Ben Okoro", "Okoro, Ben").encode(), "Line 3: the header has 3 columns, but this row has 4"),
        (PLAIN.replace("Ana", '"Ana').encode(), "Line 2: a quote opens"),
        (PLAIN.replace("Ana", "A" * 300).encode(), "limit on a cell"),
        (("id\n" + "\n".join(map(str, range(5001)))).encode(), "limit is 5,000 students"),
    ],
    ids=range(10),
)
def test_a_roster_that_cannot_be_trusted_is_refused_with_its_cause(content, cause):
    with pytest.raises(Unfit, match=cause):
        rosters.read(rosters.text_of(content))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("20300123.0", "20300123"),
        ("20,300,123", "20300123"),
        ("20 300 123,00", "20300123"),
        ("-", "ana@example.edu"),
        ("2030.17", "2030.17"),
    ],
)
def test_an_id_that_a_spreadsheet_dressed_as_a_number_is_the_one_that_its_student_would_type(written, read):
    assert students(f"ID number;Email\n{written};ana@example.edu\n")[0][0] == read


def test_whoever_is_left_out_is_named():
    roster = rosters.read("Name,ID,Role\nAna,1,Student\nBen,,Student\nTess,3,Teacher\n")
    assert [notice.split(" since ")[1] for notice in roster.notices] == [
        "Ben has no id, username or email address.",
        "Tess is not a student.",
    ]


def test_a_roster_can_be_taken_a_section_at_a_time_and_again_without_losing_anyone(teacher):
    cohort = add_cohort(teacher)

    def send(text, **more):
        return teacher.post("staff/cohorts/class/roster/", roster=text, **more).json()

    assert "Lab A, Lab A and Lab B" in send(CANVAS, section="Lab C")["detail"]
    answers = send(CANVAS, section="lab b"), send(CANVAS), send(PLAIN)
    assert [(each["added"], each["known"]) for each in answers] == [(1, 0), (1, 1), (1, 1)]
    assert list(cohort.members.order_by("pk").values_list("name", flat=True)) == [
        "Okoro, Ben",
        "Ana Núñez",
        "Ben Okoro",
    ]
