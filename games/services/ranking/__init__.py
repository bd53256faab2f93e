"""Standings, seasons and leaderboards."""
