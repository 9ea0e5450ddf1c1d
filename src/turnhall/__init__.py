"""Refereed bot tournaments for Dots and Boxes and Krestoslovitsa."""

__version__ = "0.2.0"
