"""A whole game: its positions, the order of turns, its ending, and what each seat sees."""
