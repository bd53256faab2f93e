"""A cohort's exports: its gradebook, its members, and its payouts as each platform takes them."""

import hashlib
from collections.abc import Callable
from typing import Any

from games.models import Cohort, Member, Payout, Wage
from games.services.cohorts import arranging, paying, progress
from games.services.cohorts.paying import Statement
from games.services.cohorts.progress import Effort, Transcript
from games.services.errors import Conflict
from games.services.reports.exporting import Records

WHO = ("player", "player_id", "external_id")
FROM_A_ROSTER = ("name", "email", "section")
FROM_A_PLATFORM = ("platform", "study_id", "session_id")
GRADES = ("points", "beyond", "proved", "completed", "seconds")
# Which members each platform can pay. One who joined through the API may have an id and no platform.
PAYABLE: dict[str, Callable[[Member], bool]] = {
    "": lambda member: True,
    Member.Platform.PROLIFIC: lambda member: bool(member.external_id) and member.platform != Member.Platform.MTURK,
    Member.Platform.MTURK: lambda member: (
        bool(member.external_id and member.session_id) and member.platform != Member.Platform.PROLIFIC
    ),
}


def _who(member: Member, *fields: str) -> list[Any]:
    name = member.player.username if member.player else None
    return [name, member.player_id, member.external_id, *(getattr(member, each) for each in fields)]


def grade(lesson: bool, effort: Effort) -> int | str:
    return ("done" if effort.done else "") if lesson else effort.points


def gradebook(cohort: Cohort) -> Records:
    """Live, whether or not the leaderboard is frozen. Hidden players and places that nobody took are in it."""
    fixed = (*WHO, *FROM_A_ROSTER, *GRADES)
    slugs = (each.level.slug for each in progress.assignments(cohort))
    columns = [*fixed, *(f"{slug} (level)" if slug in fixed else slug for slug in slugs)]
    columns += [f"{each.slug} (board)" for each in arranging.boards_of(cohort)]

    def row(each: Transcript) -> list[Any]:
        grades = each.points, each.beyond, len(each.proofs), each.completed, each.seconds
        return [*_who(each.member, *FROM_A_ROSTER), *grades, *(grade(*one[1:]) for one in each.everything)]

    return Records(f"gradebook-{cohort.slug}", columns, map(row, progress.transcripts(cohort)))


def members(cohort: Cohort, link_to: Callable[[str], str]) -> Records:
    """With what each consented to, and for a place that is still free, the link to send."""
    fields = (*FROM_A_ROSTER, *FROM_A_PLATFORM, "joined_at", "extended_to", "removed", "consent", "consented_at")
    rows = (
        [*_who(each, *fields), None if each.joined_at or each.removed else link_to(each.code)]
        for each in cohort.members.select_related("player").order_by("pk")
    )
    return Records(f"members-{cohort.slug}", (*WHO, *fields, "link"), rows)


def payouts(cohort: Cohort, *, platform: str = "", number: int | None = None, preview: bool = False) -> Records:
    """What is owed. Once the cohort has closed that is recorded as a payout, unless this is a `preview`.

    `number` repeats an earlier payout. Raises Unknown, or Conflict for a platform's file that nothing records.
    """
    payout: Payout | None = None
    if number:
        payout, statements = paying.repeat(cohort, number)
    elif cohort.state == "closed" and not preview:
        payout, statements = paying.pay_out(cohort, PAYABLE[platform])
    elif platform:
        raise Conflict("A platform's file is made only as a payout of a closed cohort, so that nothing is paid twice.")
    else:
        statements = paying.owed(cohort)
    name = "-".join(filter(None, ["payouts", cohort.slug, str(payout.number) if payout else "", platform]))
    due = [each for each in statements if each.amount and PAYABLE[platform](each.transcript.member)]
    if platform == Member.Platform.PROLIFIC:
        rows = ((each.transcript.member.external_id, each.amount) for each in due)
        return Records(name, ("participant_id", "amount"), rows, bare=True, for_a_program=True)
    if platform == Member.Platform.MTURK:
        columns = "WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken"
        return Records(name, columns, (_bonus_request(cohort, payout, each) for each in due), for_a_program=True)
    parts = "tutorial", "levels", "periods", "paid_before", "payout", "completion_code", "seconds"
    return Records(name, (*WHO, "amount", *parts, *FROM_A_PLATFORM), (_owed(each, payout) for each in statements))


def _owed(statement: Statement, payout: Payout | None) -> list[Any]:
    own = statement.transcript
    parts = (paying.total(each for each in statement.wages if each.kind == kind) for kind in Wage.Kind)
    rest = statement.paid_before, payout and payout.number, own.completion_code, own.seconds
    return [
        *_who(own.member),
        statement.amount,
        *parts,
        *rest,
        *(getattr(own.member, each) for each in FROM_A_PLATFORM),
    ]


def _bonus_request(cohort: Cohort, payout: Payout | None, statement: Statement) -> list[Any]:
    """The parameters of SendBonus. Its token is the same at each download, so a retry sends no second bonus."""
    member = statement.transcript.member
    token = hashlib.sha256(f"{cohort.created_at} {payout} {member.pk}".encode()).hexdigest()
    return [member.external_id, member.session_id, str(statement.amount), f"Your work in {cohort.name}", token]
