import secrets
from datetime import datetime

from django.db import models
from django.utils import timezone

from games.models.boards import Board
from games.models.levels import Level
from games.models.players import Player

# None that a reader could take for another.
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_code() -> str:
    """59 bits, so a code needs no limit on guesses."""
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(12))


class Cohort(models.Model):
    """A class, a study group or a paid crowd: a set of players, a set of levels and a window of time."""

    class Pools(models.TextChoices):
        OWN = "own", "own: each member can earn a level in full"
        COHORT = "cohort", "cohort: the members share one pool"
        PUBLIC = "public", "public: they play with everyone else"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    pools = models.CharField(max_length=10, choices=Pools)
    levels = models.ManyToManyField(Level, through="Assignment", related_name="cohorts")
    boards = models.ManyToManyField(Board, blank=True, related_name="cohorts")
    owners = models.ManyToManyField(Player, related_name="owned_cohorts")
    code = models.CharField(max_length=12, unique=True, default=new_code)
    created_at = models.DateTimeField(default=timezone.now)

    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    freezes_at = models.DateTimeField(null=True, blank=True)
    # When the sweep found the window and every extension over, and all of the work judged. It is set once.
    closed_at = models.DateTimeField(null=True, blank=True)

    consent = models.TextField(blank=True)
    # One for everybody, as Prolific needs. Without it each member has their own.
    completion_code = models.CharField(max_length=100, blank=True)
    # Time on task after which an unproved level counts as done.
    enough_seconds = models.PositiveIntegerField(null=True, blank=True)
    # The fields of `games.services.cohorts.paying.Pay`, with amounts as text.
    pay = models.JSONField(null=True, blank=True)

    class Meta:
        # Owning a cohort is the leave to see and change it.
        default_permissions = ("add",)

    def __str__(self) -> str:
        return self.slug

    @property
    def apart(self) -> bool:
        """Whether it has pools of its own, whose points and proofs the public never sees."""
        return self.pools != Cohort.Pools.PUBLIC

    @property
    def state(self) -> str:
        """For a member with no extension."""
        return Member(cohort=self).state

    def frozen(self, at: datetime | None = None) -> bool:
        """Whether members see the leaderboard as it stood at `freezes_at`."""
        return self.freezes_at is not None and self.freezes_at <= (at or timezone.now())


class Assignment(models.Model):
    """A level of a cohort."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="assignments", db_index=False)
    level = models.ForeignKey(Level, models.CASCADE, related_name="assignments")
    place = models.PositiveIntegerField()
    # Whether it is part of the cohort's tutorial: played alone, and for no points.
    lesson = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["cohort", "level"], name="one_assignment")]

    def __str__(self) -> str:
        return f"level {self.level_id} of cohort {self.cohort_id}"


class Member(models.Model):
    """A place in a cohort. One that came from a roster has no player until somebody joins into it."""

    class Platform(models.TextChoices):
        PROLIFIC = "prolific"
        MTURK = "mturk"

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="members", db_index=False)
    player = models.ForeignKey(Player, models.SET_NULL, null=True, blank=True, related_name="memberships")
    joined_at = models.DateTimeField(null=True, blank=True)
    removed = models.BooleanField(default=False)
    # In place of the cohort's `closes_at`, where it is later.
    extended_to = models.DateTimeField(null=True, blank=True)

    # The school's or the platform's id for them, and its `name_key`.
    external_id = models.CharField(max_length=255, blank=True)
    external_key = models.TextField(blank=True)
    # From a roster, with the code that joins into this place and no other.
    name = models.CharField(max_length=255, blank=True)
    email = models.CharField(max_length=255, blank=True)
    section = models.CharField(max_length=255, blank=True)
    code = models.CharField(max_length=12, unique=True, default=new_code)
    # From a platform's link: Prolific's study and session, or Mechanical Turk's HIT and assignment.
    platform = models.CharField(max_length=10, choices=Platform, blank=True)
    study_id = models.CharField(max_length=255, blank=True)
    session_id = models.CharField(max_length=255, blank=True)

    # The text that they agreed to.
    consent = models.TextField(blank=True)
    consented_at = models.DateTimeField(null=True, blank=True)
    # Neither is ever taken back.
    qualified = models.BooleanField(default=False)
    completed = models.BooleanField(default=False)
    completion_code = models.CharField(max_length=12, default=new_code)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["cohort", "player"], name="one_place_a_player"),
            models.UniqueConstraint(
                fields=["cohort", "external_key"], condition=~models.Q(external_key=""), name="one_place_an_external_id"
            ),
        ]

    def __str__(self) -> str:
        return f"member {self.pk}"

    @property
    def closes_at(self) -> datetime | None:
        closes_at = self.cohort.closes_at
        return max(closes_at, self.extended_to) if closes_at and self.extended_to else closes_at

    def state_at(self, moment: datetime) -> str:
        """Of their window, which holds its opening and not its close."""
        if self.cohort.opens_at and moment < self.cohort.opens_at:
            return "upcoming"
        return "closed" if self.closes_at and self.closes_at <= moment else "open"

    @property
    def state(self) -> str:
        return self.state_at(timezone.now())


class Visit(models.Model):
    """A member had a level open. With their submissions, these give the time on task."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="visits", db_index=False)
    level = models.ForeignKey(Level, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["member", "level", "at"], name="visits")]

    def __str__(self) -> str:
        return f"visit {self.pk}"


class Payout(models.Model):
    """An export of what a closed cohort owed. No later one holds any of its wages."""

    cohort = models.ForeignKey(Cohort, models.PROTECT, related_name="payouts", db_index=False)
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["cohort", "number"], name="one_payout")]

    def __str__(self) -> str:
        return f"payout {self.number}"


class Wage(models.Model):
    """One thing that a member is paid for."""

    class Kind(models.TextChoices):
        TUTORIAL = "tutorial"
        LEVEL = "level"
        PERIOD = "period"

    payout = models.ForeignKey(Payout, models.PROTECT, related_name="wages")
    member = models.ForeignKey(Member, models.PROTECT, related_name="wages")
    kind = models.CharField(max_length=10, choices=Kind)
    level = models.ForeignKey(Level, models.PROTECT, null=True, blank=True, related_name="+")
    board = models.ForeignKey(Board, models.PROTECT, null=True, blank=True, related_name="+")
    starts_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)
    amount = models.DecimalField(max_digits=8, decimal_places=2)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.amount} for a {self.kind}"
