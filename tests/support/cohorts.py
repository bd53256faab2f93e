"""Cohorts, and their members with a client each."""

from django.utils import timezone

from games.models import Award, Credit, Pool, Submission
from games.services.cohorts import arranging, joining
from games.services.ranking import awards
from tests.support.service import CUBE, FIRST, Client

# Proves the cubes level in one move.
BOTH = f"{CUBE} && {FIRST}"
PARADOX_PAY = {"tutorial": "0.01", "level": "0.10", "period": "0.25", "period_seconds": 300, "cap": "1.25"}


def add_cohort(owner, *levels, slug="class", pools="own", **settings):
    """`owner` is a member of staff's client."""
    slugs = [level.slug for level in levels]
    return arranging.create(owner.player, slug=slug, name=slug.title(), pools=pools, levels=slugs, **settings)


class Student(Client):
    """A new player who joins the cohort. What they submit goes within it, unless `cohort=None` is given."""

    def __init__(self, name, cohort, **joining_with):
        super().__init__(name)
        self.cohort = cohort
        self.member = joining.join(self.player, cohort.code, **joining_with)

    def submit(self, level, text, **body):
        body = {"cohort": self.cohort.slug} | body
        return super().submit(level, text, **{name: value for name, value in body.items() if value is not None})

    def attempt(self, level, text="k >= 0", **more):
        """The answer to a submission, whatever it is."""
        return self.post(f"levels/{level.slug}/assertions/", text=text, cohort=self.cohort.slug, **more)

    def earn(self, level, points, beyond=0, *, proves=False):
        """A made-up novel assertion in a pool of the member's own, now. For tests of what only reads the awards."""
        own, now = {"level": level, "player": self.player, "cohort": self.cohort}, timezone.now()
        pool, _ = Pool.objects.get_or_create(**own, defaults={"goal": "open", "points_left": 1})
        made = Submission.objects.create(
            **own, pool=pool, text="k >= 0", status="scored", verdict="novel", created_at=now
        )
        fields = {"kind": "impostors", "public": False, "submitted_at": now, "earned_at": now}
        awards.settle([Award(**own, **fields, submission=made, points=points, beyond=beyond)])
        if proves:
            Credit.objects.create(**own, proved_at=now)

    def within(self, path, **query):
        return self.get(path, cohort=self.cohort.slug, **query)

    def standing(self):
        return self.get(f"cohorts/{self.cohort.slug}/").json()


def board(client, **query):
    return [(each["name"], each["points"]) for each in client.get("leaderboard/", **query).json()["results"]]
