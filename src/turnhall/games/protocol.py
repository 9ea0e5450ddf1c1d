"""The path by which release 1 made `Deal` public. New code imports `turnhall.gamekit`."""

from turnhall.gamekit import *  # noqa: F403
