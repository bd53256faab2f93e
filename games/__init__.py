"""The Django app: players, levels, submissions and leaderboards around the engine in `scoring`."""
