"""`turnhall user`: accounts and their tokens."""
