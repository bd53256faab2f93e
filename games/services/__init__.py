"""What the game does. Views, tasks, commands and admin actions only call these modules."""
