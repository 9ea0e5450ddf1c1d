"""Judges moves, for the house bots and for analysis: by equity, by simulation and by search."""
