"""What each move of a game lost against the best one, and why the game ended as it did."""

from turnhall.records.analysis.moves import analyse_replayed
from turnhall.records.analysis.reports import analysis_json, analysis_lines

__all__ = ["analyse_replayed", "analysis_json", "analysis_lines"]
