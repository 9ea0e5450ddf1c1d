"""`turnhall bot ...`, but for `connect`."""
