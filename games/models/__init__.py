from games.models.boards import Board, BoardData, BoardPool, Solution
from games.models.cohorts import Assignment, Cohort, Member, Payout, Visit, Wage
from games.models.desk import Dashboard, Export, Queue
from games.models.levels import Level, LevelData, Replacement, Rescoring, Skip, Upload, Weight
from games.models.play import Award, Credit, Decision, Pool, Reliance, Submission
from games.models.players import Allowance, Player, Token
from games.models.ranking import Band, Leaderboard, Season, Standing
from games.models.webhooks import Delivery, Webhook
