"""`turnhall demo`."""
