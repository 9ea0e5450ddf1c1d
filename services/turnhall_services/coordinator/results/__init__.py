"""Standings and leaderboards, worked out from the results."""
