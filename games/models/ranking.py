from django.core.exceptions import ValidationError
from django.db import models

from games.models.levels import Level
from games.models.players import Player


class Season(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True, blank=True, help_text="Not included. Leave it empty for no end.")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.starts_at is None:
            return
        others = Season.objects.exclude(pk=self.pk).exclude(ends_at__lte=self.starts_at)
        if self.ends_at:
            if self.ends_at <= self.starts_at:
                raise ValidationError("A season must end after it starts.")
            others = others.filter(starts_at__lt=self.ends_at)
        if other := others.first():
            raise ValidationError(f"This overlaps the season {other.name}.")


class Contest(models.TextChoices):
    """The two games, which are ranked apart."""

    LOOPS = "loops"
    BOARDS = "boards"


class Leaderboard(models.Model):
    """One ranking: overall, of a level, of a season, or of a level in a season. A cohort has its own of each."""

    key = models.CharField(max_length=50, primary_key=True)
    level = models.ForeignKey(Level, models.CASCADE, null=True, blank=True, related_name="+")
    season = models.ForeignKey(Season, models.CASCADE, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def key_for(
        subject_id: int | None = None,
        season_id: int | None = None,
        cohort_id: int | None = None,
        frozen: bool = False,
        game: str = Contest.LOOPS,
    ) -> str:
        """The subject is a level or a board. A frozen one holds what was earned before its cohort's `freezes_at`."""
        public = f"{'b' if game == Contest.BOARDS else ''}{subject_id or 0}:{season_id or 0}"
        return f"{public}:{cohort_id}{':frozen' if frozen else ''}" if cohort_id else public


class Measure(models.TextChoices):
    """What a leaderboard can be ranked on. Each is a field of `Award` and of `Standing`."""

    POINTS = "points"
    BEYOND = "beyond"

    @property
    def reached_at(self) -> str:
        """The field of `Standing` that breaks a tie. It is null for a player who is not ranked on this."""
        return "reached_at" if self is Measure.POINTS else "beyond_at"


class Standing(models.Model):
    """A visible player's totals on one leaderboard. Only `games.services.ranking.standings` writes these."""

    leaderboard = models.ForeignKey(Leaderboard, models.CASCADE, related_name="standings", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="standings", db_index=False)
    points = models.BigIntegerField()
    # When the latest of the awards in this total was earned.
    reached_at = models.DateTimeField()
    beyond = models.BigIntegerField(default=0)
    beyond_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        # Each ends with the other total, so that a page is read from its index alone.
        indexes = [
            models.Index(fields=["leaderboard", "-points", "reached_at", "player", "beyond"], name="ranking"),
            models.Index(
                fields=["leaderboard", "-beyond", "beyond_at", "player", "points"],
                condition=models.Q(beyond_at__isnull=False),
                name="ranking_beyond",
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["player", "leaderboard"], name="one_standing")]

    def __str__(self) -> str:
        return f"{self.points} on {self.leaderboard_id}"


class Band(models.Model):
    """How many players have totals in a narrow range. A rank is a sum of bands and a count within one."""

    leaderboard = models.ForeignKey(Leaderboard, models.CASCADE, related_name="bands", db_index=False)
    measure = models.CharField(max_length=10, choices=Measure, default=Measure.POINTS)
    floor = models.BigIntegerField()
    players = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["leaderboard", "measure", "floor"], name="one_band")]

    def __str__(self) -> str:
        return f"{self.players} from {self.floor}"

    @staticmethod
    def around(points: int) -> range:
        """Totals that share their seven leading bits, so there are 64 bands to each doubling."""
        width = 1 << max(points.bit_length() - 7, 0)
        floor = points - points % width
        return range(floor, floor + width)
