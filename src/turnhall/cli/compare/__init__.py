"""`turnhall compare`."""
