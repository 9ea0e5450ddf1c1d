"""The `turnhall` command."""
