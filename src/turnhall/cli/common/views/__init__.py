"""How standings, brackets and ratings look in a terminal and in JSON."""
