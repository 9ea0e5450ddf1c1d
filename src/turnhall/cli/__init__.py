"""The `turnhall` command: `turnhall X` is the module or package X, and `common` is shared."""
