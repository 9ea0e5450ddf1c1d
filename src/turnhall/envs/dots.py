"""The released path of the PettingZoo environment for Dots and Boxes."""

from turnhall.games.dots.env import DotsEnv, env

__all__ = ["DotsEnv", "env"]
