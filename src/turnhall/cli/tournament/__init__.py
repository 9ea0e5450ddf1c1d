"""`turnhall tournament`: a tournament in steps."""
