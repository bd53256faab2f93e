"""A roster as a school's system exports it, and the places that it makes in a cohort."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice

from django.db import transaction

from games.models import Cohort, Member
from games.models.players import name_key
from games.services.errors import Unfit
from scoring.dialects import OPENING_LINES, SEPARATORS, rows_of

MOST_BYTES = 4 * 2**20
MOST_STUDENTS = 5_000
LONGEST_CELL = 255
NOT_UTF8 = "the file is not UTF-8 text. Export it with commas, or save it as CSV UTF-8."

# Headers, in lower case and with letters alone. The first of a kind that a row fills is used.
EMAILS = ("emailaddress", "email", "studentemail", "mail")
# The school's own id comes first. Canvas's "ID" is only its own, and comes last.
IDS = (
    "externalid", "sisuserid", "studentid", "idnumber", "studentnumber", "sisid", "sisloginid", "loginid", "username",
    *EMAILS, "userid", "id",
)  # fmt: skip
WHOLE_NAMES = ("student", "studentname", "fullname", "name")
FIRST_NAMES = ("firstname", "givenname")
LAST_NAMES = ("lastname", "surname", "familyname")
SECTIONS = ("section", "sections", "childcourseid", "groups", "group", "class")
KNOWN = {*IDS, *WHOLE_NAMES, *FIRST_NAMES, *LAST_NAMES, *SECTIONS, "role"}

# Rows that Canvas and Google Classroom put among the students, and the student that each system previews a course as.
FILLERS = {"points possible", "date", "points", "class average", "total", "student, test", "test student"}
PREVIEW_USER = re.compile(r"_previewuser$", re.IGNORECASE)
TEACHING = re.compile(r"teach|instructor|observer|designer|grader|manager|^ta$", re.IGNORECASE)
EMPTY = re.compile(r"[-\u2013\u2014]*|#?n/a", re.IGNORECASE)
# An id that a spreadsheet has taken for a number, and written with a point or with its thousands apart.
AS_A_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}([ ,.'])\d{3}(?:\2\d{3})*)(?:[.,]00?)?")
ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Enrolment:
    external_id: str
    name: str
    email: str
    section: str


@dataclass
class Roster:
    students: list[Enrolment] = field(default_factory=list)
    # Sentences on the rows that were left out.
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Enrolled:
    added: int
    known: int
    notices: list[str]


def _refusal(cause: str, line: int | None = None) -> Unfit:
    return Unfit("roster", f"Line {line}: {cause}" if line else cause[0].upper() + cause[1:])


def text_of(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _refusal(NOT_UTF8) from None


def read(text: str) -> Roster:
    """Raises Unfit, which names the line."""
    if "\0" in text:
        raise _refusal(NOT_UTF8)
    roster, seen = Roster(), dict[str, tuple[int, Enrolment]]()
    for line, row, has_ids in _rows(text.removeprefix("\ufeff")):
        name = _first(row, WHOLE_NAMES) or f"{_first(row, FIRST_NAMES)} {_first(row, LAST_NAMES)}".strip()
        external_id = _as_typed(_first(row, IDS)) if has_ids else name
        student = Enrolment(external_id, name, _first(row, EMAILS), _first(row, SECTIONS))
        if name_key(name or external_id) in FILLERS or not (name or external_id):
            continue
        if PREVIEW_USER.search(row.get("username", "")) or TEACHING.search(row.get("role", "")):
            roster.notices.append(f"Line {line} is left out, since {name or external_id} is not a student.")
        elif not external_id:
            roster.notices.append(f"Line {line} is left out, since {name} has no id, username or email address.")
        else:
            _check(student, line)
            first, earlier = seen.setdefault(name_key(external_id), (line, student))
            if name_key(earlier.name) != name_key(name):
                raise _refusal(f"{name} has the id {external_id}, and so has {earlier.name} on line {first}.", line)
            if len(seen) > MOST_STUDENTS:
                raise _refusal(f"the limit is {MOST_STUDENTS:,} students a roster.", line)
    roster.students = [student for _, student in seen.values()]
    if not roster.students:
        raise _refusal("there is no student below the header.")
    return roster


def _first(row: dict[str, str], headers: tuple[str, ...]) -> str:
    return next((row[each] for each in headers if not EMPTY.fullmatch(row.get(each, ""))), "")


def _as_typed(external_id: str) -> str:
    number = AS_A_NUMBER.fullmatch(external_id)
    return re.sub(r"\D", "", number[1]) if number else external_id


def _check(student: Enrolment, line: int) -> None:
    if ROUNDED.fullmatch(student.external_id):
        raise _refusal(f"a spreadsheet has rounded the id to {student.external_id}. Use the file as exported.", line)
    if any(len(each) > LONGEST_CELL for each in asdict(student).values()):
        raise _refusal(f"the limit on a cell is {LONGEST_CELL} characters.", line)


def _headers(cells: list[str]) -> list[str]:
    return [re.sub(r"[^a-z]", "", name_key(cell)) for cell in cells]


def _rows(text: str) -> Iterator[tuple[int, dict[str, str], bool]]:
    """Each row below the header: its line, its cells by header, and whether the file has a column of ids."""
    opening = list(islice(io.StringIO(text, newline=""), OPENING_LINES))
    candidates = [
        (len(KNOWN.intersection(_headers(cells))), -last, separator, _headers(cells))
        for separator in SEPARATORS
        for _, last, cells in rows_of(opening, separator)
        if isinstance(cells, list)
    ]
    known, above, separator, headers = max(candidates, key=lambda each: each[:2], default=(0, 0, ",", []))
    if not known:
        raise _refusal("there is no header. Start with a line of names, such as: Name,Student ID,Email,Section")
    for first, last, cells in rows_of(io.StringIO(text, newline=""), separator):
        if last <= -above:
            continue
        if isinstance(cells, csv.Error):
            raise _refusal(f"this is not a readable table: {cells}.", first)
        if "".join(cells[len(headers) :]).strip():
            raise _refusal(f"the header has {len(headers)} columns, but this row has {len(cells)}.", first)
        row = {header: cell for header, cell in reversed(list(zip(headers, cells, strict=False))) if header in KNOWN}
        if any(separator in cell and re.search("[\r\n]", cell) for cell in row.values()):
            raise _refusal("a quote opens here and does not close.", first)
        if _headers(cells) != headers:
            yield first, {name: " ".join(cell.split()) for name, cell in row.items()}, not set(IDS).isdisjoint(headers)


@transaction.atomic
def enrol(cohort: Cohort, roster: Roster, section: str = "") -> Enrolled:
    """Make a place for each student, or for each of one section. A known id keeps its place, and nobody loses one."""
    students = [each for each in roster.students if not section or name_key(section) in _sections_of(each)]
    if not students:
        there = ", ".join(sorted({each.section for each in roster.students} - {""})) or "none"
        raise Unfit("section", f"Nobody is in this section. The roster's sections are: {there}.")
    Cohort.objects.select_for_update(no_key=True).get(pk=cohort.pk)
    places = {each.external_key: each for each in cohort.members.exclude(external_key="")}
    added, known = [], []
    for student in students:
        if place := places.get(name_key(student.external_id)):
            for name in ("name", "email", "section"):
                setattr(place, name, getattr(student, name) or getattr(place, name))
            known.append(place)
        else:
            added.append(Member(cohort=cohort, external_key=name_key(student.external_id), **asdict(student)))
    for place in (*added, *known):
        # A place with a name is known to be the roster's, and no slip of its player's.
        place.name = place.name or place.external_id
    Member.objects.bulk_update(known, ["name", "email", "section"], batch_size=100)
    Member.objects.bulk_create(added, batch_size=100)
    return Enrolled(len(added), len(known), roster.notices)


def _sections_of(student: Enrolment) -> set[str]:
    """Moodle lists a student's groups with commas, and Canvas their sections with commas and "and"."""
    return {name_key(each) for each in (student.section, *re.split(r",? and |,", student.section))}
