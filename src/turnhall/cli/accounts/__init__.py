"""`turnhall login`, `logout` and `user ...`."""
