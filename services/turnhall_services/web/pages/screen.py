"""A tournament on a projector. This picks the game and lays out all but the board.

The page's script asks again each second: with `match` while it shows a game, and with `after` once
it is done with one.
"""

from collections.abc import Sequence
from typing import NamedTuple

from grpc import StatusCode
from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client import Refused
from turnhall.tournaments.plan import KNOCKOUTS
from turnhall.tournaments.results import WALKOVER
from turnhall.v1 import referee_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall.v1.records_pb2 import MatchSummary
from turnhall_services.web.fields import MAX_INT32
from turnhall_services.web.pages.bracket import Bracket
from turnhall_services.web.pages.lists import live_in
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.pages.tournaments import podium
from turnhall_services.web.visit import Visit

_TABLE_ROWS = 12
# What the players' card takes from the table: these rows, and one for each seat.
_CARD_ROWS = 3


class _ShownGame(NamedTuple):
    match: referee_pb2.Match
    """Without its rulings."""
    stage: int
    round: int

    @property
    def entrants(self) -> list[int]:
        return [player.entrant for player in self.match.players]


def screen(visit: Visit) -> Response:
    report = visit.report
    if report.tournament.restricted:
        raise HTTPException(404)
    game = _game_to_show(visit)
    seeded = _seeded_stages(report)
    stage = game.stage if game and game.stage in seeded else max(seeded, default=0)
    playing = game.entrants if game else []
    context: dict[str, object] = {"drawing": None, "rows": [], "pairing": None, "points": None}
    if seeded:
        context |= _stage_context(visit, stage, game)
    return render(
        visit,
        "screen/page.html",
        tournament=report.tournament,
        entrants=report.entrants,
        game=game,
        playing=playing,
        stage=stage,
        podium=podium(report),
        **context,
    )


def _seeded_stages(report: pb.GetTournamentResponse) -> list[int]:
    return [index for index, each in enumerate(report.standings.stages) if each.tables]


def _game_to_show(visit: Visit) -> _ShownGame | None:
    if asked := _match(visit, visit.query.text("match")):
        return _ShownGame(asked, visit.query.number("stage"), visit.query.number("round"))
    tournament = visit.report.tournament
    if tournament.state != pb.TOURNAMENT_STATE_RUNNING or tournament.held_stage:
        return None
    chosen = _next_game(visit, _match(visit, visit.query.text("after")))
    match = _match(visit, chosen.id) if chosen else None
    return _ShownGame(match, chosen.stage, chosen.round) if chosen and match else None


def _match(visit: Visit, match_id: str) -> referee_pb2.Match | None:
    """None if it is not one of this tournament's, or has been dropped since it was shown."""
    if not match_id.startswith(f"{visit.report.tournament.id}-"):
        return None
    request = referee_pb2.GetMatchRequest(match_id=match_id, after_move=MAX_INT32)
    try:
        match = visit.hall.referee.GetMatch(request).match
    except Refused as refusal:
        if refusal.code != StatusCode.NOT_FOUND:
            raise
        return None
    return None if match.cancelled and not match.move_count else match


def _next_game(visit: Visit, last: referee_pb2.Match | None) -> MatchSummary | None:
    """The same pairing's next game, or else the live game of the best-placed bots."""
    report = visit.report
    last_id, last_entrants = (last.id, {p.entrant for p in last.players}) if last else ("", set())
    ranks = {row.player.entrant: row.rank for row in report.standings.rows}

    def preference(game: MatchSummary) -> tuple[bool, bool, int]:
        seated = {player.entrant for player in game.players}
        return game.id == last_id, seated != last_entrants, sum(ranks.get(e, 0) for e in seated)

    if live := live_in(visit, report.tournament.id).matches:
        return min(live, key=preference)
    # With no pace, a game can be over before it is ever listed as live.
    request = pb.ListMatchesRequest(tournament_id=report.tournament.id, page_size=1)
    for newest in visit.hall.tournaments.ListMatches(request).matches:
        is_of_this_stage = newest.stage >= max(_seeded_stages(report), default=0)
        if is_of_this_stage and newest.id != last_id and WALKOVER not in newest.forfeits:
            return newest
    return None


def _stage_context(visit: Visit, index: int, game: _ShownGame | None) -> dict[str, object]:
    stage, playing = visit.report.standings.stages[index], game.entrants if game else []
    pairing = _pairing_of(game, stage) if game else None
    context: dict[str, object] = {"pairing": pairing}
    if pairing:
        context["points"] = {side.entrant: side.points for side in pairing.sides}
    elif len(playing) == 2:
        context["points"] = _head_to_head(visit, *playing)

    focus = pairing or _next_pairing(stage) if stage.format in KNOCKOUTS else None
    if focus and (game or len(stage.tables) == 1):
        bracket = Bracket([each for each in stage.pairings if each.group == focus.group])
        return context | {"bracket": bracket, "drawing": bracket.close_up(focus)}

    group, rows = _table_of(playing, stage, visit.report.standings.rows)
    room = _TABLE_ROWS - (_CARD_ROWS + len(playing) if game else 0)
    return context | {"group": group, "rows": _fitted(rows, playing, room), "total": len(rows)}


def _pairing_of(game: _ShownGame, stage: pb.StageReport) -> pb.Pairing | None:
    """In a double elimination the same two can meet again, even in a round of the same number."""
    seated = set(game.entrants)
    met = (each for each in reversed(stage.pairings) if each.round == game.round)
    return next((each for each in met if {side.entrant for side in each.sides} == seated), None)


def _next_pairing(stage: pb.StageReport) -> pb.Pairing | None:
    """The first that is undecided, or else the final."""
    played = [each for each in stage.pairings if not each.bye]
    return next((each for each in played if each.winner < 0), played[-1] if played else None)


def _head_to_head(visit: Visit, first: int, second: int) -> dict[int, float]:
    request = pb.GetCrosstableRequest(
        tournament_id=visit.report.tournament.id, rows=[first], columns=[second]
    )
    met = next(iter(visit.hall.tournaments.GetCrosstable(request).matchups), pb.Matchup())
    return {first: met.wins + met.draws / 2, second: met.losses + met.draws / 2}


def _table_of(
    playing: Sequence[int], stage: pb.StageReport, overall: Sequence[pb.Standing]
) -> tuple[int, Sequence[pb.Standing]]:
    """The players' table, with its group's number if the stage has several."""
    if len(stage.tables) == 1:
        return 0, stage.tables[0].rows
    for number, table in enumerate(stage.tables, 1):
        if any(row.player.entrant in playing for row in table.rows):
            return number, table.rows
    return 0, overall


def _fitted(rows: Sequence[pb.Standing], playing: Sequence[int], room: int) -> list[pb.Standing]:
    """The leaders, and whoever is on the board however far down they are."""
    places = sorted(range(len(rows)), key=lambda place: rows[place].player.entrant not in playing)
    return [rows[place] for place in sorted(places[:room])]
