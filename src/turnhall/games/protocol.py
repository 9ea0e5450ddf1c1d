"""The released path of what is now in `turnhall.gamekit`."""

from turnhall.gamekit import *  # noqa: F403

RULES_VERSION = 1
