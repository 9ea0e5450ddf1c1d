"""`turnhall bot`: writing, testing and submitting a bot."""
