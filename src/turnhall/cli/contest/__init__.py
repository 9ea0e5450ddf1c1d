"""`turnhall contest`."""
