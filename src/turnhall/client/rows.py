"""Rows of standings, as `--json` and the CSV files give them. Scripts depend on these keys."""

from collections.abc import Mapping

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.gamekit import Json
from turnhall.v1 import records_pb2
from turnhall.v1 import tournaments_pb2 as pb


def player_json(player: records_pb2.Player) -> Json:
    return {
        "name": player.name,
        "owner": player.owner,
        "version": player.version,
        "bot": player.bot,
        "params": player.params,
    }


def rating_json(rating: pb.Rating) -> Json:
    return {"rating": rating.rating, "rating_low": rating.low, "rating_high": rating.high}


def forfeits_json(counts: Mapping[str, int]) -> dict[str, int]:
    """Every cause, zeros too."""
    return {cause: counts.get(cause, 0) for cause in FORFEIT_CAUSES}


def rated_json(row: pb.Standing) -> Json:
    """What a leaderboard's rows and a tournament's have in common."""
    return {
        "rank": row.rank,
        **player_json(row.player),
        "played": row.played,
        "wins": row.wins,
        "draws": row.draws,
        "losses": row.losses,
        "points": row.points,
        **rating_json(row.rating),
        "forfeits": forfeits_json(row.forfeits),
    }


def standing_json(row: pb.Standing) -> Json:
    return rated_json(row) | {
        "head_to_head": row.head_to_head,
        "sonneborn_berger": row.sonneborn_berger,
        "buchholz": row.buchholz,
        "spread": round(row.spread),
        "decided_by": row.decided_by,
        "byes": row.byes,
        "reached": row.reached,
        "withdrawn": row.withdrawn,
        "disqualified": row.disqualified,
    }
