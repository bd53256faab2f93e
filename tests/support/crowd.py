"""A large game, made up and stored in bulk."""

import random
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from games.models import Award, Credit, Decision, Player, Submission
from games.services.ranking import standings

VERDICTS = {"false": 30, "trivial": 8, "detectable": 35, "duplicate": 12, "novel": 4, "unproved": 10, "undecided": 1}


def add_crowd(levels, reviewer, players, assertions, copies=1):
    """`copies` repeats the assertions inside the database, which is many times quicker than making each here."""
    pick, now, known = random.Random(0), timezone.now(), Player.objects.count()
    names = (f"player {known + number}" for number in range(players))
    crowd = Player.objects.bulk_create(Player(username=name, name_key=name) for name in names)
    pools = {level: level.pools.get(player=None, cohort=None) for level in levels}
    made = Submission.objects.bulk_create(
        Submission(
            player=crowd[number % players],
            level=(level := pick.choice(levels)),
            pool=pools[level],
            text=f"k + {number} >= 0",
            translations=dict.fromkeys(["c", "acsl", "stormbound", "english"], f"k + {number} >= 0"),
            status="scored",
            verdict=verdict,
            reason="A reason of about the length that the engine gives.",
            detected_by=["daikon"] if verdict == "detectable" else [],
            points=5 * (verdict == "novel"),
            shape_detectable=pick.choice([True, True, False, None]),
            created_at=now - timedelta(days=90 * (1 - number / assertions)),
        )
        for number, verdict in enumerate(
            [*VERDICTS, *pick.choices([*VERDICTS], [*VERDICTS.values()], k=assertions - 7)]
        )
    )
    columns = ", ".join(f'"{each.column}"' for each in Submission._meta.concrete_fields if not each.primary_key)
    with connection.cursor() as cursor:
        for _ in range(copies - 1):
            cursor.execute(
                f"INSERT INTO games_submission ({columns}) SELECT {columns} FROM games_submission"
                " WHERE id BETWEEN %s AND %s",
                [made[0].pk, made[-1].pk],
            )
    paid = [each for each in made if each.points]
    Award.objects.bulk_create(
        Award(
            submission=each,
            kind="impostors",
            points=5,
            player=each.player,
            level=each.level,
            submitted_at=now,
            earned_at=now,
        )
        for each in paid
    )
    Decision.objects.bulk_create(
        Decision(submission=each, review="accepted", reviewer=reviewer, after=0) for each in paid
    )
    provers = (Credit(level=each.level, player=each.player, proved_at=now) for each in paid)
    Credit.objects.bulk_create(provers, ignore_conflicts=True)
    # A live database keeps its statistics up to date by itself. Inside a test's transaction it cannot.
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    standings.refresh({each.player_id for each in paid})
