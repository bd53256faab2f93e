"""Every route of the URL configuration, the desk's too, as people who must learn nothing of a cohort."""

import re
from itertools import product

import pytest
from django.contrib.auth.models import Permission
from django.test import Client as Browser
from django.urls import URLResolver, get_resolver

from games.models import Award, Cohort, Decision, Submission
from games.services.cohorts import paying, rosters
from games.services.play import rescoring_requests, reviewing
from tests.support.board_play import add_board, pairs, play
from tests.support.cohorts import BOTH, PARADOX_PAY, Student, add_cohort
from tests.support.service import CUBE, FIRST, Client, drain, machines_at
from tests.support.staff import Staff, work
from tests.support.tools import slow

PROOF = f"{CUBE} && first + 86421 == 3*k*k + 3*k + 86422"
# The schema and its page are the same for everyone, and the others end the session that the walk needs.
NOT_WALKED = re.compile(r"api/v1/(schema|docs|tokens/current|me/(?!$))|admin/(logout|jsi18n)")
# Leave to read everything that is played in public.
READER = [
    "review_assertions",
    "add_rescoring",
    *(f"view_{each}" for each in ("submission", "decision", "award", "export", "dashboard")),
]


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, route)
        elif not NOT_WALKED.match(route):
            yield route


def paths(values):
    """Each route, filled with every value that `values` has for its parameters. One that it lacks gets a 1."""
    parameter = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
    for route in routes():
        model = re.match(r"admin/games/(\w+)/", route)
        names = [first or second for first, second in parameter.findall(route)]
        choices = [values.get(model[1] if model and name == "object_id" else name, [1]) for name in names]
        for filling in product(*choices):
            yield "/" + parameter.sub("{}", route).format(*filling)


class Walk:
    """A secret cohort with all that a cohort can hold, and a second one beside it."""

    def __init__(self, add_level, boss, teacher):
        cubes, exam = add_level(), add_level(slug="zz-exam", title="Zz sealed paper", private=True)
        settings = {"slug": "zz-class", "consent": "Zz terms", "completion_code": "ZZDONE", "pay": PARADOX_PAY}
        board = add_board("zz-board", title="Zz sealed board", private=True)
        self.cohort = cohort = add_cohort(boss, cubes, exam, **settings, boards=[board.slug], owners=["tess"])
        rosters.enrol(cohort, rosters.read("Name,ID,Email\nZz Real Name,zz-id,zz@example.edu\nZz Absent,zz-2,\n"))
        self.author, self.member = (
            Student("sam", cohort, external_id="zz-id", consented=True),
            Student("tia", cohort, consented=True),
        )
        played = self.author.play(cubes, PROOF)
        assert played["verdict"] == "novel"
        self.author.earn(exam, 975_311, proves=True)
        solution = play(self.author, board, pairs(3, 5, 11), cohort="zz-class")
        reviewing.reject(
            Submission.objects.filter(pk=self.author.play(cubes, "k + 86421 > 86420")["id"]), teacher.player, "Zz note"
        )
        drain(cubes)
        paying.pay_out(cohort)
        job = rescoring_requests.request(machines_at(2), level=cubes, dry_run=True)
        work()
        self.rival = Staff("rival", group="Teachers", may=READER)
        add_cohort(self.rival, cubes, slug="other")
        self.member.play(cubes, FIRST)

        members, assertions = list(cohort.members.all()), [played["id"], Decision.objects.get().submission_id]
        self.values = {
            "slug": ["cubes", "zz-exam", "zz-board", "zz-class", "other"],
            "id": {*assertions, self.author.member.pk, solution["id"]},
            "name": ["sam"],
            "ending": ["csv"],
            "app_label": ["games"],
            "cohort": list(Cohort.objects.values_list("pk", flat=True)),
            "member_id": [self.author.member.pk],
            "submission": assertions,
            "queue": assertions,
            "decision": [Decision.objects.get().pk],
            "award": [Award.objects.filter(level=cubes).first().pk],
            "level": [cubes.pk, exam.pk],
            "board": [board.pk],
            "player": [self.author.player.pk],
            "rescoring": [job.pk],
        }
        self.of_the_author = [
            "86421",
            "Zz Real Name",
            "Zz Absent",
            "zz-id",
            "zz@example",
            "ZZDONE",
            "Zz note",
            cohort.code,
            *(each.code for each in members),
        ]
        self.of_the_cohort = [
            "Zz-Class",
            "Zz terms",
            "Zz sealed paper",
            "Zz sealed board",
            str(975_311 + played["points"]),
        ]

    def seen_by(self, client):
        """Each path's answers, to a GET with each query and to each way of writing."""
        queries = (
            {},
            {"cohort": "zz-class", "cohorts": "zz-class", "file": "gradebook.csv"},
            {"cohort": "other", "file": "assertions.csv"},
        )
        body = {
            "cohort": "zz-class",
            "text": "k >= 0",
            "counterexamples": list(self.values["id"]),
            "assertions": self.values["submission"],
        }
        body |= {"review": "rejected", "name": "Taken", "removed": True, "roster": "ID\n1\n", "step": "code"}
        browser = getattr(client, "browser", None) or Browser()
        seen = {}
        for path in paths(self.values):
            if path.startswith("/api/"):
                answers = [client.http.get(path, query) for query in queries]
                answers += [send(path, body, format="json") for send in (client.http.post, client.http.patch)]
            else:
                answers = [browser.get(path, query) for query in queries[: 3 if hasattr(client, "browser") else 1]]
                answers += [browser.post(path, body)] if hasattr(client, "browser") else []
            assert all(each.status_code < 500 for each in answers), path
            seen[path] = "\n".join(each.getvalue().decode() for each in answers)
        return seen


def found(secrets, seen):
    return {(secret, path) for path, text in seen.items() for secret in secrets if secret in text}


def state(cohort):
    records = Cohort.objects.filter(pk=cohort.pk), cohort.members, cohort.submissions, Decision.objects, cohort.payouts
    return [list(each.order_by("pk").values()) for each in records]


@slow
@pytest.mark.filterwarnings("ignore:Glyph")
def test_no_route_shows_a_cohort_to_an_outsider_or_another_owner_nor_one_members_work_to_another(
    add_level, boss, teacher
):
    walk = Walk(add_level, boss, teacher)
    everything = walk.of_the_author + walk.of_the_cohort
    assert Permission.objects.filter(codename__in=READER).count() == len(READER)
    before = state(walk.cohort)
    for outsider in (Client(), Client("ada"), walk.rival):
        assert found(everything, walk.seen_by(outsider)) == set()
    assert state(walk.cohort) == before

    as_a_member = walk.seen_by(walk.member)
    assert found(walk.of_the_author, as_a_member) == set()
    # The walk does reach each secret, for those who may see it.
    assert {secret for secret, _ in found(walk.of_the_cohort, as_a_member)} == set(walk.of_the_cohort)
    assert {secret for secret, _ in found(everything, walk.seen_by(teacher))} == set(everything)


def test_an_unknown_cohort_and_anothers_give_the_same_answer(cubes, teacher, ada):
    def answers():
        asked = [
            ada.get(route, cohort="class") for route in ("levels/", "assertions/", "leaderboard/", "cohorts/class/")
        ]
        asked.append(ada.post("levels/cubes/assertions/", text=BOTH, cohort="class"))
        return [(each.status_code, each.json()) for each in asked]

    before = answers()
    add_cohort(teacher, cubes)
    assert answers() == before and {status for status, _ in before} == {404}
