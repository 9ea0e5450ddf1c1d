"""Bots, their versions, and the files that users upload."""
