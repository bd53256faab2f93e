import uuid

from django.db import models
from django.utils import timezone

from games.models.levels import Level
from games.models.players import Player


class Board(models.Model):
    """What lists need of a board. Everything large is in `BoardData`."""

    slug = models.SlugField(max_length=100, unique=True)
    title = models.CharField(max_length=200)
    hint = models.TextField(blank=True)
    lesson = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Its place in the tutorial.")
    practice = models.BooleanField(default=False, help_text="No points, and a separate pool for each player.")
    private = models.BooleanField(default=False, help_text="Only the cohorts that are given it can see it.")

    origin = models.TextField(help_text="Where it came from.")
    digest = models.CharField(max_length=64, unique=True, help_text="Of its clauses, or of its recipe.")
    # For one that is made and not read: the keys of a table of the pack's boards.toml.
    recipe = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=Level.State, default=Level.State.PREPARING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    notices = models.JSONField(default=list, blank=True)
    # Changes whenever `BoardData` does, so that processes may cache by it.
    stamp = models.UUIDField(default=uuid.uuid4, editable=False)

    variables = models.PositiveIntegerField(default=0)
    clause_count = models.PositiveIntegerField(default=0)
    # The machines' costs, whether `search`'s is proved to be the least, and the most CPU time that they have had.
    greedy_cost = models.BigIntegerField(default=0)
    search_cost = models.BigIntegerField(default=0)
    optimal = models.BooleanField(default=False)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.slug


class BoardData(models.Model):
    board = models.OneToOneField(Board, models.CASCADE, primary_key=True, related_name="data")
    # The engine's dump of the file's clauses and names.
    source = models.BinaryField()
    # The fields of the API's board that never change, as compressed JSON.
    drawing = models.BinaryField(default=b"")
    # Packed assignments. `search`'s is the answer: for staff only.
    greedy = models.BinaryField(default=b"")
    search = models.BinaryField(default=b"")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"data of board {self.board_id}"


class BoardPool(models.Model):
    """A best assignment, and who shares it. It is made with its first solution, from `greedy`'s."""

    board = models.ForeignKey(Board, models.CASCADE, related_name="pools")
    player = models.ForeignKey(Player, models.CASCADE, null=True, blank=True, related_name="board_pools")
    cohort = models.ForeignKey("Cohort", models.PROTECT, null=True, blank=True, related_name="+")
    pays = models.BooleanField(default=True)

    # The fence: a worker stores its work only if the stamp is still the one it started from.
    stamp = models.UUIDField(default=uuid.uuid4)
    best = models.BinaryField()
    cost = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["board", "player", "cohort"], name="one_best_a_member"),
            models.UniqueConstraint(
                fields=["board", "player"], condition=models.Q(cohort=None), name="one_best_a_player"
            ),
            models.UniqueConstraint(
                fields=["board", "cohort"], condition=models.Q(player=None), name="one_best_a_cohort"
            ),
            models.UniqueConstraint(
                fields=["board"], condition=models.Q(player=None, cohort=None), name="one_shared_best"
            ),
        ]

    def __str__(self) -> str:
        return f"pool {self.pk} of board {self.board_id}"


class Solution(models.Model):
    """An assignment that a player sent, and what came of it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        SCORED = "scored"

    class Verdict(models.TextChoices):
        BEST = "best"
        MERGED = "merged"
        NO_GAIN = "no-gain"
        INVALID = "invalid"
        UNDECIDED = "undecided"

    player = models.ForeignKey(Player, models.PROTECT, related_name="solutions")
    board = models.ForeignKey(Board, models.PROTECT, related_name="solutions")
    pool = models.ForeignKey(BoardPool, models.PROTECT, related_name="solutions")
    # The cohort that it was played within, which may use the public pool.
    cohort = models.ForeignKey("Cohort", models.PROTECT, null=True, blank=True, related_name="solutions")
    assignment = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    scored_at = models.DateTimeField(null=True, blank=True)
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    # Its own. Null if it breaks a hard clause.
    cost = models.BigIntegerField(null=True, blank=True)
    # The pool's cost before and after it. Its points follow from these two and the machines' costs.
    best_before = models.BigIntegerField(null=True, blank=True)
    best = models.BigIntegerField(null=True, blank=True)
    points = models.PositiveIntegerField(default=0)
    beyond = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ("view",)
        indexes = [models.Index(fields=["status", "board", "id"], name="queued_solutions")]

    def __str__(self) -> str:
        return f"solution {self.pk}"
