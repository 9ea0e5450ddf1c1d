"""The rules of one move, which need no lexicon: tiles, the board, notation and scoring."""
