"""Hands games and checks to the workers, and does the periodic upkeep."""
