import uuid

from django.db import models
from django.utils import timezone

from games.models.boards import Board, Solution
from games.models.cohorts import Cohort
from games.models.levels import Goal, Level
from games.models.players import Player
from games.models.ranking import Season


class Pool(models.Model):
    """A saved game, and the rules that it is played by. Every prepared level has one with no player and no cohort."""

    level = models.ForeignKey(Level, models.CASCADE, related_name="pools")
    player = models.ForeignKey(Player, models.CASCADE, null=True, blank=True, related_name="pools")
    # Nothing of a cohort's pool is public.
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, blank=True, related_name="+")
    # Nobody plays in this one: each player gets their own, with the same other rules.
    per_player = models.BooleanField(default=False)
    # Whether its assertions earn points.
    pays = models.BooleanField(default=True)
    # Whether what only a person can settle goes to the review queue.
    reviewed = models.BooleanField(default=True)
    # A player's own, beside the shared one of a solved level. See `games.services.levels.rehearsing`.
    rehearsal = models.BooleanField(default=False, db_default=False)

    # The fence: a worker stores its work only if the stamp is still the one it started from.
    stamp = models.UUIDField(default=uuid.uuid4)
    # The last submission judged, which is where a decision takes its place in the order.
    judged_up_to = models.BigIntegerField(default=0)
    # `Game.save()` as JSON text, because PostgreSQL's JSON type would reorder its keys.
    saved = models.TextField(default="null")
    # Changes whenever `saved` does, which most verdicts leave alone, so that every worker may cache the game by it.
    game_stamp = models.UUIDField(default=uuid.uuid4)
    # How long the engine, its solver included, has spent on this pool's live verdicts.
    solver_seconds = models.FloatField(default=0)
    view = models.JSONField(default=dict)
    goal = models.CharField(max_length=10, choices=Goal, default=Goal.NONE)
    termination = models.CharField(max_length=10, choices=Goal, default=Goal.NONE)
    # What its game has yet to pay, if the pool pays.
    points_left = models.PositiveIntegerField(default=0)
    beyond_left = models.PositiveIntegerField(default=0)
    # {"invariants": {loop: [text]}, "players": [id]}, once the goal is proved, or with no goal, termination.
    # Where termination is asked, also "measures": {loop: text} and "measured_by": [id].
    proof = models.JSONField(null=True, blank=True)
    proved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["level", "player", "cohort"], name="one_pool_a_member"),
            models.UniqueConstraint(
                fields=["level", "player"], condition=models.Q(cohort=None), name="one_pool_a_player"
            ),
            models.UniqueConstraint(
                fields=["level", "cohort"], condition=models.Q(player=None), name="one_pool_a_cohort"
            ),
            models.UniqueConstraint(
                fields=["level"], condition=models.Q(player=None, cohort=None), name="one_shared_pool"
            ),
        ]

    def __str__(self) -> str:
        return f"pool {self.pk}"


class Submission(models.Model):
    """A player's assertion and how it stands now. Within a level, ids rise in the order of acceptance."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        SCORED = "scored"

    class Verdict(models.TextChoices):
        INVALID = "invalid"
        FALSE = "false"
        TRIVIAL = "trivial"
        DETECTABLE = "detectable"
        DUPLICATE = "duplicate"
        NOVEL = "novel"
        UNPROVED = "unproved"
        UNDECIDED = "undecided"

    class Review(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    class Kind(models.TextChoices):
        INVARIANT = "invariant"
        DECREASES = "decreases"
        DIVERGES = "diverges"

    player = models.ForeignKey(Player, models.PROTECT, related_name="submissions", db_index=False)
    level = models.ForeignKey(Level, models.PROTECT, related_name="submissions")
    pool = models.ForeignKey(Pool, models.PROTECT, related_name="submissions", db_index=False)
    # The cohort that it was played within, which may use the public pool.
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, blank=True, related_name="submissions")
    loop = models.PositiveIntegerField(default=1)
    text = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.INVARIANT)
    # {"c", "acsl", "stormbound", "english"}
    translations = models.JSONField(default=dict)
    idempotency_key = models.CharField(max_length=255, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The assertion on the level's previous version that this one plays again.
    replay_of = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    # Set while it is part of a batch. If that batch never ends, each of its submissions is tried alone.
    suspect = models.BooleanField(default=False)
    # See `services.attempts`.
    attempts = models.PositiveSmallIntegerField(default=0)
    given_up = models.BooleanField(default=False)
    scored_at = models.DateTimeField(null=True, blank=True)
    changed_at = models.DateTimeField(default=timezone.now)

    # The fields of the engine's `Judgement`.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    reason = models.TextField(blank=True)
    detected_by = models.JSONField(default=list, blank=True)
    proved = models.BooleanField(default=False)
    counterexample = models.JSONField(null=True, blank=True)
    follows_from = models.JSONField(default=list, blank=True)
    obligations = models.JSONField(null=True, blank=True)
    impostors = models.PositiveIntegerField(default=0)

    # The sums of its awards.
    points = models.PositiveIntegerField(default=0)
    beyond = models.PositiveIntegerField(default=0)
    # {kind: [points, beyond]}: what it is worth on top of those, which earlier versions of its level have paid.
    offsets = models.JSONField(null=True, blank=True)
    # The latest decision that has been applied to it.
    review = models.CharField(max_length=10, choices=Review, blank=True)
    shape_detectable = models.BooleanField(null=True, blank=True)
    shape = models.TextField(blank=True)
    engine_version = models.CharField(max_length=40, blank=True)
    z3_version = models.CharField(max_length=40, blank=True)

    class Meta:
        verbose_name = "assertion"
        indexes = [
            models.Index(fields=["status", "level", "id"], name="queue"),
            models.Index(fields=["pool", "status", "id"], name="queued_in_pool"),
            models.Index(fields=["player", "status"], name="queued_by_player"),
            models.Index(fields=["player", "created_at"], name="recent_by_player"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["player", "idempotency_key"], condition=~models.Q(idempotency_key=""), name="one_use_of_a_key"
            )
        ]

    def __str__(self) -> str:
        return f"assertion {self.pk}"


class Reliance(models.Model):
    """One key of a judgement's `rests_on`, hashed: how the verdicts to revise are found when a fact falls."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="reliances")
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32)

    class Meta:
        indexes = [models.Index(fields=["pool", "key"], name="resting_on")]

    def __str__(self) -> str:
        return self.key


class Decision(models.Model):
    """An admin's word on a submission. It is queued like a submission, and replayed in the same place."""

    class Review(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        # A rejection is taken back.
        RESTORED = "restored"

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="decisions")
    review = models.CharField(max_length=10, choices=Review)
    note = models.TextField(blank=True)
    reviewer = models.ForeignKey(Player, models.PROTECT, related_name="decisions")
    created_at = models.DateTimeField(default=timezone.now)
    # The last submission that its pool had judged when it was applied. Null while it waits.
    after = models.BigIntegerField(null=True, blank=True, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    given_up = models.BooleanField(default=False, help_text="It could not be applied, and has no effect.")

    def __str__(self) -> str:
        return f"assertion {self.submission_id} {self.review}"

    @property
    def status(self) -> str:
        return "failed" if self.given_up else "waiting" if self.after is None else "applied"


class Award(models.Model):
    """Points that a player has. Totals, seasons and standings read nothing of what earned them."""

    class Kind(models.TextChoices):
        IMPOSTORS = "impostors"
        BONUS = "bonus"
        TERMINATION = "termination"
        # A board's cost was lowered.
        COST = "cost"

    # The assertion that earned it, if one did.
    submission = models.ForeignKey(
        Submission, models.PROTECT, null=True, blank=True, related_name="awards", db_index=False
    )
    kind = models.CharField(max_length=20, choices=Kind)
    points = models.PositiveIntegerField()
    # How many of the points no machine could have earned.
    beyond = models.PositiveIntegerField(default=0)
    player = models.ForeignKey(Player, models.PROTECT, related_name="awards")
    # Never an old version: an award stays with the level, and has the number of the version that it was earned on.
    level = models.ForeignKey(Level, models.PROTECT, null=True, blank=True, related_name="awards")
    version = models.PositiveIntegerField(default=1)
    # In place of the level and the assertion, in the second game. The two games are ranked apart.
    board = models.ForeignKey(Board, models.PROTECT, null=True, blank=True, related_name="awards")
    solution = models.OneToOneField(Solution, models.PROTECT, null=True, blank=True, related_name="award")
    season = models.ForeignKey(Season, models.SET_NULL, null=True, blank=True, related_name="awards")
    # The cohort on whose leaderboard it counts, and whether it counts on the public ones.
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, blank=True, related_name="awards")
    public = models.BooleanField(default=True)
    # When the player handed in the work, which decides the season.
    submitted_at = models.DateTimeField()
    # When the submission or decision that brought it was accepted, which no replay can change.
    earned_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "kind"], name="one_award_of_a_kind")]

    def __str__(self) -> str:
        return f"{self.points} for {self.kind}"


class Credit(models.Model):
    """A player whose assertions are in a proof of a level's goal."""

    level = models.ForeignKey(Level, models.CASCADE, related_name="provers")
    player = models.ForeignKey(Player, models.CASCADE, related_name="proofs")
    # That of the proof's pool.
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, blank=True, related_name="+")
    proved_at = models.DateTimeField()

    class Meta:
        db_table = "games_prover"
        default_permissions = ()
        permissions = [(f"{verb}_prover", f"Can {verb} prover") for verb in ("add", "change", "delete", "view")]
        constraints = [
            models.UniqueConstraint(fields=["level", "player"], condition=models.Q(cohort=None), name="one_credit"),
            models.UniqueConstraint(fields=["level", "player", "cohort"], name="one_credit_a_cohort"),
        ]

    def __str__(self) -> str:
        return f"credit {self.pk}"
