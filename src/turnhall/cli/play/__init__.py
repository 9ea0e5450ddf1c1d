"""`turnhall play`: one game in the terminal."""
