"""GCG, the record format of Quackle, Macondo and Woogles (poslfit.com/scrabble/gcg)."""

# The move that takes a placement back.
GCG_WITHDRAWAL = "--"
