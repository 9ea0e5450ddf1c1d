"""`turnhall bot connect`: a bot that plays from its author's machine."""
