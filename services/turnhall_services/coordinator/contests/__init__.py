"""Contests: a thin layer that keeps teams, and creates ordinary tournaments for their bots.

`lifecycle` and `teams` change a contest, `uploads` admits a team's versions, and `director` creates
the tournaments that follow. `reports` and `marks` read.
"""
