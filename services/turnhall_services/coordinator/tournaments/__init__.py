"""Tournaments, from their creation to their archive."""
