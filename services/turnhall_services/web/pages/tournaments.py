"""A tournament's tabs."""

import math

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.tournaments.plan import KNOCKOUTS
from turnhall.v1 import tournaments_pb2
from turnhall.v1.tournaments_pb2 import GetTournamentResponse as Report
from turnhall_services.web.fields import whole_number
from turnhall_services.web.lookups import numbered
from turnhall_services.web.pages.bracket import Bracket
from turnhall_services.web.pages.entry import entry_offer
from turnhall_services.web.pages.lists import finished_matches, live_in
from turnhall_services.web.pages.paging import Page, paged
from turnhall_services.web.pages.places import Places
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import Visit

_CROSSTABLE_SIDE = 20
_PODIUM_SIZE = 4
_OVERVIEWS = ("entrants", "standings", "rounds", "bracket")
_IN_PLAY = (tournaments_pb2.TOURNAMENT_STATE_RUNNING, tournaments_pb2.TOURNAMENT_STATE_PAUSED)


def render_tab(visit: Visit, tab: str, template: str = "", /, **context: object) -> Response:
    report, tournament = visit.report, visit.report.tournament
    if tournament.restricted:
        offer = entry_offer(visit)
        return render(visit, "tournament/restricted.html", tournament=tournament, entry=offer)
    is_running = tournament.state == tournaments_pb2.TOURNAMENT_STATE_RUNNING
    return render(
        visit,
        template or f"tournament/{tab}.html",
        tab=tab,
        report=report,
        tournament=tournament,
        entrants=report.entrants,
        has_several_tables=_has_several_tables(report),
        podium=podium(report),
        place_of=Places(report),
        entry=entry_offer(visit) if tab in _OVERVIEWS and not visit.is_published else None,
        has_knockout=any(each.format in KNOCKOUTS for each in tournament.settings.stages),
        live=live_in(visit, tournament.id) if is_running and not visit.is_published else None,
        **context,
    )


def podium(report: Report) -> list[tournaments_pb2.Standing]:
    """The first three places. A place is left out if more bots share it than fit."""
    if report.tournament.state != tournaments_pb2.TOURNAMENT_STATE_FINISHED:
        return []
    rows = [row for row in report.standings.rows if not row.disqualified]
    best_left_out = rows[_PODIUM_SIZE].rank if len(rows) > _PODIUM_SIZE else math.inf
    return [row for row in rows[:_PODIUM_SIZE] if row.rank <= 3 and row.rank < best_left_out]


def overview(visit: Visit) -> Response:
    report = visit.report
    for experiment in ("comparison", "tuning"):
        if report.HasField(experiment):
            return render_tab(visit, experiment)
    stages = report.standings.stages
    is_bracket = len(stages) == 1 and stages[0].format in KNOCKOUTS
    is_in_parts = report.tournament.state in _IN_PLAY and _has_several_tables(report)
    # Links within a stage carry `?stage=`, and must work after the tournament has moved on.
    if stages and (is_bracket or is_in_parts or visit.query.text("stage")):
        seeded = [number for number, each in enumerate(stages, 1) if each.tables]
        return stage(visit, max(seeded, default=1))
    return standings(visit)


def _has_several_tables(report: Report) -> bool:
    stages = report.tournament.settings.stages
    return len(stages) > 1 or stages[0].groups > 1


def standings(visit: Visit) -> Response:
    report = visit.report
    rows = report.standings.rows
    page = Page(visit, rows) if rows else Page(visit, report.entrants)
    tab = "standings" if rows else "entrants"
    return render_tab(visit, tab, page=page)


def crosstable(visit: Visit) -> Response:
    report = visit.report
    rows = Page(visit, report.standings.rows, _CROSSTABLE_SIDE, "rows")
    columns = Page(visit, report.standings.rows, _CROSSTABLE_SIDE, "columns")
    cells = {}
    if rows.total:
        request = tournaments_pb2.GetCrosstableRequest(
            tournament_id=report.tournament.id,
            rows=[row.player.entrant for row in rows.rows],
            columns=[column.player.entrant for column in columns.rows],
        )
        for met in visit.hall.tournaments.GetCrosstable(request).matchups:
            cells[met.first, met.second] = met.wins, met.draws, met.losses
            cells[met.second, met.first] = met.losses, met.draws, met.wins
    rivals = [(column.player.entrant, column.player.name) for column in columns.rows]
    return render_tab(visit, "crosstable", rows=rows, columns=columns, rivals=rivals, cells=cells)


def stage(visit: Visit, default: int = 1) -> Response:
    report = visit.report
    number, group = visit.query.number("stage", default, 1), visit.query.number("group", 1, 1)
    shown = numbered(report.standings.stages, number, "stage")
    groups = range(max(1, report.tournament.settings.stages[number - 1].groups))
    numbered(groups, group, "group")
    pairings = [pairing for pairing in shown.pairings if pairing.group == group - 1]
    place = {"stage": number, "group": group, "groups": len(groups)}
    if shown.format in KNOCKOUTS:
        bracket = Bracket(pairings)
        part = visit.query.number("part", bracket.default_part(), most=bracket.parts)
        drawings = bracket.drawings(part)
        return render_tab(visit, "bracket", bracket=bracket, part=part, drawings=drawings, **place)
    rounds = pairings[-1].round if pairings else 0
    paired = next((p.round for p in reversed(pairings) if p.sides[0].entrant >= 0), 1)
    wanted = visit.query.number("round", paired, 1, max(1, rounds))
    has_own_table = _has_several_tables(report) and group <= len(shown.tables)
    rows = shown.tables[group - 1].rows if has_own_table else ()
    return render_tab(
        visit,
        "rounds",
        rounds=rounds,
        round=wanted,
        pairings=Page(visit, [p for p in pairings if p.round == wanted], parameter="tables"),
        page=Page(visit, rows),
        **place,
    )


def games_asked_for(visit: Visit) -> tournaments_pb2.ListMatchesRequest:
    report = visit.report
    wanted = [whole_number("entrant", n) for n in visit.request.query_params.getlist("entrant")]
    if any(entrant >= len(report.entrants) for entrant in wanted):
        raise HTTPException(404, "this tournament has no such entrant.")
    pairing = visit.query.number("pairing") if visit.query.text("pairing") else None
    return tournaments_pb2.ListMatchesRequest(
        tournament_id=report.tournament.id, entrants=wanted, pairing=pairing
    )


def games(visit: Visit) -> Response:
    report, request, pairing = visit.report, games_asked_for(visit), None
    if request.HasField("pairing"):
        drawn = (each for stage in report.standings.stages for each in stage.pairings)
        pairing = next((each for each in drawn if each.id == request.pairing), None)
    found = finished_matches(visit, request)
    return render_tab(visit, "games", found=found, wanted=list(request.entrants), pairing=pairing)


def details(visit: Visit) -> Response:
    audit = None
    if visit.manages(visit.report.tournament.contest):
        request = tournaments_pb2.ListAuditEntriesRequest(tournament_id=visit.report.tournament.id)
        audit = visit.hall.tournaments.ListAuditEntries(paged(visit, request))
    return render_tab(visit, "details", audit=audit)
