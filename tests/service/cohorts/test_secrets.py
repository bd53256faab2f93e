"""Every route of the URL configuration, the desk's too, as people who must learn nothing of a cohort."""

import re
from contextlib import contextmanager
from functools import partial
from itertools import chain, product

import pytest
from django.contrib.auth.models import Permission
from django.db import transaction
from django.test import Client as Browser
from django.urls import URLResolver, get_resolver

from games.models import Award, Cohort, Decision, Delivery, Replacement, Season, Submission, Upload, Webhook
from games.services.accounts import players
from games.services.cohorts import paying, rosters
from games.services.levels import uploads
from games.services.levels.candidates import Options
from games.services.play import rescoring_requests
from tests.support.board_play import add_board, pairs, play
from tests.support.cohorts import BOTH, PARADOX_PAY, Student, add_cohort
from tests.support.service import CUBE, FIRST, Client, drain, machines_at, reject
from tests.support.staff import Staff, work
from tests.support.tools import slow
from tests.support.webhooks import add_webhook

PROOF = f"{CUBE} && first + 86421 == 3*k*k + 3*k + 86422"
# It is slow to make, and the same for everyone.
SCHEMA = "api/v1/schema/"
# Django's own, which lead to no page here.
DEAD_ENDS = {"admin/r/<path:content_type_id>/<path:object_id>/", "admin/(?P<url>.*)"}
PARAMETER = re.compile(r"(\w*)[/.]?(\(\?P<\w+>[^)]*\)|<[\w:]+>)")
# Leave to read everything that is played in public.
READER = [
    "review_assertions",
    "add_rescoring",
    "add_upload",
    "change_webhook",
    *(f"view_{each}" for each in ("submission", "decision", "award", "export", "dashboard", "solution")),
]


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, route)
        elif route != SCHEMA:
            yield route


def paths(route, records):
    """The route, filled in every way. A parameter takes the records of the word before it, or those of its own name."""
    choices = []
    for word, parameter in PARAMETER.findall(route):
        name = re.search(r"(\w+)>", parameter)[1]
        assert {name, word} & records.keys(), f"Give the walk records for {parameter} of {route}"
        choices.append(records.get(name) or records[word])
    template = PARAMETER.sub(lambda found: found[0].removesuffix(found[2]) + "{}", route)
    return ["/" + template.format(*filling) for filling in product(*choices)]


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
        reject(
            Submission.objects.filter(pk=self.author.play(cubes, "k + 86421 > 86420")["id"]), teacher.player, "Zz note"
        )
        drain(cubes)
        paying.pay_out(cohort)
        job = rescoring_requests.request(machines_at(2), level=cubes, dry_run=True)
        work()
        self.rival = Staff("rival", group="Teachers", may=READER)
        add_cohort(self.rival, cubes, slug="other")
        self.member.play(cubes, FIRST)

        hook = add_webhook("https://zz-grader.test/", cohort)
        delivery = Delivery.objects.create(webhook=hook, type="cohort.closed", data={})
        upload = uploads.queue_upload("zz-paper.c", b"", Options(replaces=exam.pk), uploaded_by=teacher.player)
        Replacement.objects.create(level=exam, upload=upload, state="proposed", level_fields={})
        season = Season.objects.create(slug="next", name="Next", starts_at="2999-01-01T00:00Z")
        # So that a walker who tries this name is not renamed.
        Client("Taken")

        members, assertions = list(cohort.members.all()), [played["id"], Decision.objects.get().submission_id]
        self.records = {
            "code": ["WRONG"],
            "players": ["sam"],
            "levels": ["cubes", "zz-exam"],
            "boards": ["zz-board"],
            "cohorts": ["zz-class", "other"],
            "members": [self.author.member.pk],
            "ending": ["csv"],
            "which": ["solution"],
            "app_label": ["games"],
            "cohort": list(Cohort.objects.values_list("pk", flat=True)),
            **dict.fromkeys(("assertions", "submission", "queue"), assertions),
            **dict.fromkeys(("solutions", "solution"), (solution["id"],)),
            **dict.fromkeys(("uploads", "upload", "replacements"), (upload.pk,)),
            **dict.fromkeys(("webhooks", "webhook"), (hook.pk,)),
            **dict.fromkeys(("deliveries", "delivery"), (delivery.pk,)),
            "upload_id": [Upload.objects.create(name="a.cnf", options={"board": {}}, state="failed").pk],
            "decision": [Decision.objects.get().pk],
            "award": [Award.objects.filter(level=cubes).first().pk],
            "level": [cubes.pk, exam.pk],
            "board": [board.pk],
            "player": [self.author.player.pk],
            "rescoring": [job.pk],
            "season": [season.pk],
            "group": [teacher.player.groups.get().pk],
        }
        self.paths = {route: paths(route, self.records) for route in routes() if route not in DEAD_ENDS}
        self.of_the_author = [
            "86421",
            "Zz Real Name",
            "Zz Absent",
            "zz-id",
            "zz@example",
            "ZZDONE",
            "Zz note",
            "zz-grader",
            hook.secret,
            "zz-paper",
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
            "counterexamples": self.records["assertions"],
            "assertions": self.records["assertions"],
        }
        body |= {"review": "rejected", "name": "Taken", "removed": True, "roster": "ID\n1\n", "step": "code"}
        browser = getattr(client, "browser", None) or Browser()
        seen = {}
        for path in chain(*self.paths.values()):
            sign_in_again(client)
            if path.startswith("/api/"):
                answers = [client.http.get(path, query) for query in queries]
                answers += [send(path, body, format="json") for send in (client.http.post, client.http.patch)]
                answers += [client.http.delete(path)]
            else:
                answers = [browser.get(path, query) for query in queries[: 3 if hasattr(client, "browser") else 1]]
                answers += [browser.post(path, body)] if hasattr(client, "browser") else []
            assert all(each.status_code < 500 for each in answers), path
            seen[path] = "\n".join(each.getvalue().decode() for each in answers)
        return seen

    def unreached(self, *clients):
        """The routes at which none of these finds anything, so that walking them shows nothing."""

        def finds(client, path):
            sign_in_again(client)
            http = client.http if path.startswith("/api/") else getattr(client, "browser", Browser())
            sends = (partial(http.get, path, query) for query in ({}, {"cohort": "zz-class", "cohorts": "zz-class"}))
            tries = (*sends, partial(http.post, path), partial(http.patch, path), partial(http.delete, path))
            statuses = (send().status_code for send in tries)
            # Anyone else is refused before a record is looked for.
            with undone():
                return any(each not in (404, 405) if client.player.is_superuser else each == 200 for each in statuses)

        filled = {route: own for route, own in self.paths.items() if PARAMETER.search(route)}
        return [route for route, own in filled.items() if not any(finds(*each) for each in product(clients, own))]


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def sign_in_again(client):
    """Some routes sign out."""
    if hasattr(client, "player") and not client.player.tokens.exists():
        client.http.credentials(HTTP_AUTHORIZATION=f"Token {players.issue_token(client.player)}")
    if hasattr(client, "browser") and not client.browser.cookies["sessionid"].value:
        client.browser.force_login(client.player)


def found(secrets, seen):
    return {(secret, path) for path, text in seen.items() for secret in secrets if secret in text}


def state(cohort):
    records = Cohort.objects.filter(pk=cohort.pk), cohort.members, cohort.submissions, Decision.objects, cohort.payouts
    records += Webhook.objects, Delivery.objects, Replacement.objects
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
    with undone():
        assert {secret for secret, _ in found(everything, walk.seen_by(teacher))} == set(everything)
    assert walk.unreached(boss, walk.author) == []


def test_a_new_route_that_the_walk_has_no_records_for_fails_it():
    assert paths("api/v1/levels/<slug:slug>/a.<str:ending>", {"levels": ["x"], "ending": ["csv"]}) == [
        "/api/v1/levels/x/a.csv"
    ]
    with pytest.raises(AssertionError, match="Give the walk records"):
        paths("api/v1/prizes/<int:id>/", {"levels": ["x"]})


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
