"""Contests: a thin layer that keeps teams, and creates ordinary tournaments for their bots.

`lifecycle`, `roster` and `teams` change a contest. `uploads` admits a team's versions, and
`team_bots` says which of them plays. `director` creates the tournaments that follow, as
`tournaments` describes them. `reports` and `marks` read.
"""
