"""Contests: their files, settings and names. A hall holds them with ordinary tournaments."""
