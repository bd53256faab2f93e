import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from games.models.players import Player


class Goal(models.TextChoices):
    OPEN = "open"
    PROVED = "proved"
    REFUTED = "refuted"
    NONE = "none"


class Progress(models.TextChoices):
    """How a piece of background work stands."""

    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"


class Level(models.Model):
    """What lists need of a level. Everything large is in `LevelData`."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        # Prepared, but not shown to players until an admin publishes it.
        DRAFT = "draft"
        READY = "ready"
        FAILED = "failed"
        RETIRED = "retired"

    # A retired level takes no submissions, but its points, its leaderboard and its slug stay.
    PUBLISHED = (State.READY, State.RETIRED)

    class Kind(models.TextChoices):
        PROGRAM = "program"
        TABLE = "table"

    slug = models.SlugField(max_length=100, unique=True)
    title = models.CharField(max_length=200)
    difficulty = models.PositiveSmallIntegerField(default=3, validators=[MinValueValidator(1), MaxValueValidator(5)])
    # Whether preparing it is to measure its difficulty.
    unrated = models.BooleanField(default=False)
    hint = models.TextField(blank=True)
    practice = models.BooleanField(default=False, help_text="No points, and a separate pool for each player.")
    tutorial = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Its place in the tutorial.")
    hide_source = models.BooleanField(default=False, help_text="Players get only the rows.")
    private = models.BooleanField(default=False, help_text="Only the cohorts that are given it can see it.")

    kind = models.CharField(max_length=10, choices=Kind)
    integers = models.CharField(max_length=10, default="math")
    origin = models.TextField(help_text="Where the file came from. A later file from there is a new version.")
    # The folder that was imported, which is the server's secret, and the file's path from there.
    root = models.TextField(blank=True, default="")
    path = models.TextField(blank=True, default="")
    function = models.TextField(blank=True, default="")
    version = models.PositiveIntegerField(default=1)
    # On an old version, the level that it is a version of. See `games.services.levels.versions`.
    current = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="old_versions")
    digest = models.CharField(max_length=64, db_index=True, help_text="Of the file and of how it was read.")
    upload = models.ForeignKey("Upload", models.SET_NULL, null=True, blank=True, related_name="levels")
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.PREPARING, db_index=True)
    publish = models.BooleanField(default=True, help_text="Whether it becomes ready, or a draft, once prepared.")
    # Players have never seen such a level, and its being retired does not show it to them.
    retired_as_draft = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    notices = models.JSONField(default=list, blank=True)
    # Changes whenever `LevelData` does, so that processes may cache by it.
    stamp = models.UUIDField(default=uuid.uuid4, editable=False)

    goal = models.CharField(max_length=10, choices=Goal, default=Goal.NONE)
    termination = models.CharField(max_length=10, choices=Goal, default=Goal.NONE, help_text="`none` is not asked.")
    # The fields of the engine's `DetectorReport`, for each detector and for "baseline" and "pooled". For staff only.
    reports = models.JSONField(default=list, blank=True)
    baseline_proves = models.BooleanField(default=False)
    machines_prove = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.slug

    @property
    def pool_rules(self) -> dict[str, bool]:
        """What `practice` stands for: the fields that the level's pool starts with."""
        return {"per_player": self.practice, "pays": not self.practice, "reviewed": not self.practice}


class LevelData(models.Model):
    level = models.OneToOneField(Level, models.CASCADE, primary_key=True, related_name="data")
    source = models.TextField(blank=True)
    # The C file as it was last imported. An edit that leaves the level the same changes this and not `source`.
    file_text = models.BinaryField(default=b"")
    # The engine's `shown_loops` and `goal_parts`.
    loops = models.JSONField(default=list)
    goal_parts = models.JSONField(default=list)
    # [{loop, detector, text, proved}] of every detector. These are the answers: for staff only.
    facts = models.JSONField(default=list)
    # The engine's `shown_arguments`: the machines' measures and divergences. For staff only too.
    arguments = models.JSONField(default=list)
    # The engine's dumps of the level, the puzzle and the board.
    sampled = models.BinaryField()
    puzzle = models.BinaryField(default=b"")
    board = models.BinaryField(default=b"")
    # See `games.services.levels.openings`.
    opening = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return f"data of level {self.level_id}"


class Upload(models.Model):
    """A file that waits for a worker to make levels of it, since reading one can need the solver."""

    name = models.CharField(max_length=255)
    content = models.BinaryField()
    # The .decls that goes with a .dtrace.
    declarations = models.BinaryField(default=b"")
    # The text of each header that goes with a C file, by its path from the file's folder.
    headers = models.JSONField(default=dict)
    # The fields of `games.services.levels.candidates.Options`.
    options = models.JSONField(default=dict)
    origin = models.TextField()
    digest = models.CharField(max_length=64, db_index=True)
    state = models.CharField(max_length=10, choices=Progress, default=Progress.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    # [{level, change, notes}]: what became of each level in it, by id.
    outcomes = models.JSONField(default=list, blank=True)
    uploaded_by = models.ForeignKey(Player, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Replacement(models.Model):
    """A new version of a level, until it is in place."""

    class State(models.TextChoices):
        WAITING = "waiting"
        # Its forecast is ready, and it waits to be confirmed.
        PROPOSED = "proposed"
        DONE = "done"
        FAILED = "failed"
        DISCARDED = "discarded"

    # What one that has ended no longer needs.
    EMPTIED = {"source": "", "file_text": b"", "sampled": b"", "puzzle": b""}

    level = models.ForeignKey(Level, models.CASCADE, related_name="replacements")
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, blank=True, related_name="replacements")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    confirmed = models.BooleanField(default=False)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    # The fields of `games.services.levels.forecasts.Forecast`.
    forecast = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    # What `Level` and `LevelData` are to have.
    digest = models.CharField(max_length=64)
    level_fields = models.JSONField()
    source = models.TextField(blank=True)
    file_text = models.BinaryField(default=b"")
    sampled = models.BinaryField()
    puzzle = models.BinaryField(default=b"")

    class Meta:
        # The leave to change a level is the leave to replace it.
        default_permissions = ()

    def __str__(self) -> str:
        return f"replacement {self.pk}"


class Skip(models.Model):
    player = models.ForeignKey(Player, models.CASCADE, related_name="skips")
    level = models.ForeignKey(Level, models.CASCADE, related_name="skips")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["player", "level"], name="one_skip")]

    def __str__(self) -> str:
        return f"skip {self.pk}"


class Weight(models.Model):
    """An admin's weight for a detector, in place of its default."""

    detector = models.CharField(max_length=40, unique=True)
    weight = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"{self.detector}: {self.weight}"


class Rescoring(models.Model):
    """A request to replay one level, all of them, or one board, in the background."""

    level = models.ForeignKey(Level, models.CASCADE, null=True, blank=True, related_name="+")
    board = models.ForeignKey("Board", models.CASCADE, null=True, blank=True, related_name="rescorings")
    # The CPU time that the board's machines get.
    seconds = models.FloatField(null=True, blank=True)
    weights = models.JSONField()
    # Whether to check the stored proofs afresh, and whether to run today's machines.
    reprove = models.BooleanField(default=False)
    redetect = models.BooleanField(default=False)
    # Whether the level is to ask for termination from now on.
    termination = models.BooleanField(default=False)
    dry_run = models.BooleanField(default=False)
    # What a preview began from. See `games.services.play.previews`.
    basis = models.JSONField(null=True, blank=True)
    state = models.CharField(max_length=10, choices=Progress, default=Progress.WAITING, db_index=True)
    # Levels are replayed in the order of their ids, one a task.
    done_up_to = models.BigIntegerField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    # The fields of `games.services.play.rescoring.RescoringReport`, for each level in which something changes.
    # For a board, those of its one `Repricing`.
    reports = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True)
    requested_by = models.ForeignKey(Player, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"rescoring {self.pk}"
