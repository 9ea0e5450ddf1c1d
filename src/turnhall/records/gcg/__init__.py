"""GCG, the record format of Quackle, Macondo and Woogles (poslfit.com/scrabble/gcg)."""
