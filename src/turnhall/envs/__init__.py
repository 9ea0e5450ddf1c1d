"""Environments for training bots. They need the extra: `pip install turnhall[pettingzoo]`."""
