"""A whole game: its ruleset, its positions, and the order of turns."""
