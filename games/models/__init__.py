from games.models.desk import Dashboard, Export, Queue
from games.models.levels import Level, LevelData, Rescoring, Skip, Upload, Weight
from games.models.play import Award, Credit, Decision, Pool, Reliance, Submission
from games.models.players import Allowance, Player, Token
from games.models.ranking import Band, Leaderboard, Season, Standing

__all__ = [
    "Allowance",
    "Award",
    "Band",
    "Credit",
    "Dashboard",
    "Decision",
    "Export",
    "Leaderboard",
    "Level",
    "LevelData",
    "Player",
    "Pool",
    "Queue",
    "Reliance",
    "Rescoring",
    "Season",
    "Skip",
    "Standing",
    "Submission",
    "Token",
    "Upload",
    "Weight",
]  # fmt: skip
