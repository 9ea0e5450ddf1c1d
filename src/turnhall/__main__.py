"""`python -m turnhall` is the `turnhall` command."""

from turnhall.cli.main import main

main()
