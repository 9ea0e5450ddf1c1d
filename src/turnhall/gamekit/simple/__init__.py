"""A game as one class. `rules.py` is what its author sees; the rest makes a full `Game` of it."""
