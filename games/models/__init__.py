from games.models.boards import Board, BoardData, BoardPool, Solution
from games.models.cohorts import Assignment, Cohort, Member, Payout, Visit, Wage
from games.models.desk import Dashboard, Export, Queue
from games.models.levels import Level, LevelData, Replacement, Rescoring, Skip, Upload, Weight
from games.models.play import Award, Credit, Decision, Pool, Reliance, Submission
from games.models.players import Allowance, Player, Token
from games.models.ranking import Band, Leaderboard, Season, Standing
from games.models.webhooks import Delivery, Webhook

__all__ = [
    "Allowance",
    "Assignment",
    "Award",
    "Band",
    "Board",
    "BoardData",
    "BoardPool",
    "Cohort",
    "Credit",
    "Dashboard",
    "Decision",
    "Delivery",
    "Export",
    "Leaderboard",
    "Level",
    "LevelData",
    "Member",
    "Payout",
    "Player",
    "Pool",
    "Queue",
    "Reliance",
    "Replacement",
    "Rescoring",
    "Season",
    "Skip",
    "Solution",
    "Standing",
    "Submission",
    "Token",
    "Upload",
    "Visit",
    "Wage",
    "Webhook",
    "Weight",
]  # fmt: skip
