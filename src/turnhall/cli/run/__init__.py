"""`turnhall run`."""
