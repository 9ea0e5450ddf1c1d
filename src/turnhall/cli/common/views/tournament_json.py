"""A tournament and its standings as `--json` prints them. Scripts depend on these keys."""

from collections.abc import Iterable

from turnhall.cli.common.views.comparisons import comparison_json
from turnhall.cli.common.views.corrections import correction_json, dependents_json
from turnhall.cli.common.views.times import time_json
from turnhall.cli.common.views.tunings import tuning_json
from turnhall.client.labels import stage_pace_ms, tournament_format, tournament_state
from turnhall.client.rows import player_json, standing_json
from turnhall.gamekit import Json
from turnhall.v1 import tournaments_pb2 as pb


def tournament_json(tournament: pb.Tournament) -> Json:
    settings = tournament.settings
    return {
        "id": tournament.id,
        "name": settings.name,
        "state": tournament_state(tournament),
        "game": settings.ruleset.name,
        "format": tournament_format(tournament),
        "organizer": tournament.organizer,
        "bots": tournament.entrant_count,
        "games": tournament.games,
        "planned_games": tournament.planned_games,
        "entry": "open" if settings.open_entry else "list",
        "deadline": time_json(settings.deadline),
        "starts": time_json(settings.starts),
        "description": settings.description,
        "allow_remote": not settings.no_remote,
        "restricted": tournament.restricted,
        "held_stage": tournament.held_stage or None,
        "rated": not settings.unrated,
        "visibility": "entrants" if settings.entrants_only else "public",
        "experiment": settings.experiment,
        "verdict": tournament.verdict,
        "games_per_hour": settings.games_per_hour,
        "error": tournament.error,
        "awaits_checks": tournament.awaits_checks,
        "overloaded_games": tournament.overloaded_games,
        "overload_time": time_json(tournament.overload_time),
        "archived": tournament.archived,
        "create_time": time_json(tournament.create_time),
        "start_time": time_json(tournament.start_time),
        "end_time": time_json(tournament.end_time),
    }


def left_out_json(left_out: Iterable[pb.LeftOut]) -> list[Json]:
    return [{"name": each.name, "bot": each.bot, "reason": each.reason} for each in left_out]


def report_json(report: pb.GetTournamentResponse) -> Json:
    standings, names = report.standings, [player.name for player in report.entrants]
    settings = report.tournament.settings
    return tournament_json(report.tournament) | {
        # The standings of a running tournament can trail its progress.
        "games": standings.games,
        "distinct_games": standings.distinct_games,
        "standings": [standing_json(row) for row in standings.rows],
        "entrants": [player_json(player) for player in report.entrants],
        "left_out": left_out_json(report.left_out),
        "stages": [
            _stage_json(stage, names) | {"pace_ms": stage_pace_ms(settings, own), "hold": own.hold}
            for stage, own in zip(standings.stages, settings.stages, strict=False)
        ],
        "notices": list(standings.notices),
        "corrections": [correction_json(each) for each in report.corrections],
        "dependents": dependents_json(standings),
        "comparison": comparison_json(report) if report.HasField("comparison") else None,
        "tuning": tuning_json(report) if report.HasField("tuning") else None,
    }


def _stage_json(stage: pb.StageReport, names: list[str]) -> Json:
    def name(entrant: int) -> str | None:
        return names[entrant] if entrant >= 0 else None

    return {
        "format": stage.format,
        "groups": [[standing_json(row) for row in table.rows] for table in stage.tables],
        "pairings": [
            {
                "group": pairing.group + 1,
                "bracket": pairing.bracket,
                "round": pairing.round,
                "title": pairing.title,
                "bots": [name(side.entrant) for side in pairing.sides],
                "points": [side.points for side in pairing.sides],
                "games": pairing.games,
                "winner": name(pairing.winner),
                "decided_by": pairing.decided_by,
                "bye": pairing.bye,
            }
            for pairing in stage.pairings
        ],
    }
