"""The pages that a static site has, and the two that differ from the live site's."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlencode

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response

from turnhall.client.proto_json import message_dict
from turnhall.v1 import referee_pb2
from turnhall.v1.records_pb2 import MatchSummary
from turnhall_services.web.pages import rules, tournaments
from turnhall_services.web.pages.paging import Page
from turnhall_services.web.pages.publishing.snapshot import Snapshot
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import Visit

_INDENT = re.compile(r"\n\s*")

TABS = {
    "": tournaments.overview,
    "standings": tournaments.standings,
    "crosstable": tournaments.crosstable,
    "stage": tournaments.stage,
    "details": tournaments.details,
}
"""By the last part of their address. These are rendered just as the live site renders them."""


class PublishedVisit(Visit):
    """An anonymous visit with no server behind it, for a page that is rendered to a file."""

    is_published = True

    def __init__(self, path: str, query: Mapping[str, str], snapshot: Snapshot | None) -> None:
        scope = {
            "type": "http",
            "method": "GET",
            "path": path,
            "query_string": urlencode(query).encode(),
            "headers": [],
            "app": SimpleNamespace(state=SimpleNamespace(site=None)),
        }
        super().__init__(Request(scope))
        if snapshot:
            self.hall, self.report = snapshot.hall, snapshot.report


def games(visit: Visit, snapshot: Snapshot) -> Response:
    """An entrant's page has all its games, by rival, so that no pair needs a page of its own."""
    entrant, sections, listed = None, [], snapshot.games
    if visit.query.text("entrant"):
        entrant = visit.query.number("entrant", most=len(visit.report.entrants) - 1)
        by_rival = snapshot.games_by_rival[entrant]
        ranked = (row.player for row in visit.report.standings.rows)
        sections = [(each, by_rival[each.entrant]) for each in ranked if each.entrant in by_rival]
    elif visit.query.flag("forfeits"):
        listed = [game for game in listed if any(game.forfeits)]
    return tournaments.render_tab(
        visit,
        "games",
        "published/games.html",
        snapshot=snapshot,
        entrant=entrant,
        sections=sections,
        rows_of=partial(_rows_of, snapshot.rendered_rows),
        page=Page(visit, listed),
    )


def _rows_of(
    rendered: dict[str, str],
    games: Sequence[MatchSummary],
    render_row: Callable[[MatchSummary, str], Markup],
) -> Markup:
    for game in games:
        if game.id not in rendered:
            rendered[game.id] = _INDENT.sub("", render_row(game, "round"))
    return Markup("\n".join(rendered[game.id] for game in games))


def replay(visit: Visit, snapshot: Snapshot, match_id: str) -> Response:
    match = snapshot.hall.referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id)).match
    match.ClearField("workers")
    lines = [*match.outcome.lines, *(line for ruling in match.rulings for line in ruling.lines)]
    cited = {match.outcome.rule, *(r.rule for r in match.rulings), *(line.rule for line in lines)}
    return render(
        visit,
        "published/match.html",
        match=match,
        move="",
        recorded=message_dict(match),
        rule_links={rule: link for rule in sorted(cited) if (link := rules.rule_link(rule))},
    )
