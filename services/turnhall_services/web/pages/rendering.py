"""Fills in templates, which escape everything that they are given."""

import json
import secrets
from functools import partial
from inspect import getmembers, isfunction
from pathlib import Path
from types import ModuleType
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse, Response

from turnhall import __version__
from turnhall.bots.needs import needs_text, waits_for_text
from turnhall.bots.tools import languages_with
from turnhall.client import labels
from turnhall.house import HOUSE_REFERENCES, QUICK_HOUSE_REFERENCES
from turnhall.runtime.limits import limit
from turnhall.tournaments.plan import DECIDER_NAMES, KNOCKOUTS, MAX_STAGES
from turnhall_services.web.assets import GAME_FILES, STATIC_PATH
from turnhall_services.web.games import BLANK_BOARDS, FAMILIES, GAMES, PAGES
from turnhall_services.web.languages import _, ngettext, pgettext, translated
from turnhall_services.web.languages.catalog import own_names
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.pages import bracket, charts, links, setting_names, wording
from turnhall_services.web.pages.prose import prose
from turnhall_services.web.pages.refusals import for_site
from turnhall_services.web.pages.titles import (
    hall_name,
    titled,
    tournament_title,
    tournament_title_of,
)
from turnhall_services.web.visit import Visit

# A game with no move for this long is listed as waiting, and not shown as live.
_IDLE_S = 300
_FILTERS = ("entrant", "pairing", "rival", "ruleset", "forfeits", "params")


def _functions_of(*modules: ModuleType) -> dict[str, Any]:
    return dict(each for module in modules for each in getmembers(module, isfunction))


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent.with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
_templates.filters.update(
    _functions_of(labels, wording),
    from_json=json.loads,
    needs_text=needs_text,
    waits_for_text=waits_for_text,
    prose=prose,
    titled=titled,
    tournament_title=tournament_title,
    tournament_title_of=tournament_title_of,
    for_site=for_site,
    translated=translated,
)
_templates.globals.update(
    _functions_of(links, charts, setting_names),
    version=__version__,
    hall_name=hall_name,
    limit=limit,
    languages_with=languages_with,
    static=STATIC_PATH,
    installed_games=GAMES,
    game_families=FAMILIES,
    game_pages=PAGES,
    game_files=GAME_FILES,
    printable_games=list(BLANK_BOARDS),
    house_bots=HOUSE_REFERENCES,
    quick_house_bots=QUICK_HOUSE_REFERENCES,
    knockouts=KNOCKOUTS,
    max_stages=MAX_STAGES,
    idle_seconds=_IDLE_S,
    _=_,
    ngettext=ngettext,
    pgettext=pgettext,
    language=CHOSEN.get,
    languages=own_names(),
    decider_names=DECIDER_NAMES,
    card_width=bracket.CARD_WIDTH,
    card_height=bracket.CARD_HEIGHT,
    new_request_id=partial(secrets.token_urlsafe, 18),
)


def render(visit: Visit, template: str, **context: object) -> Response:
    """The page shows the visit's failure, if it has one, and takes its status."""

    def here(**changes: object) -> str:
        query = visit.request.query_params
        return links.link("", **{name: query.getlist(name) for name in query} | changes) or "?"

    def games_query(**changes: object) -> str:
        """The query by which this page narrows its list of games."""
        query = visit.request.query_params
        return links.link("", **{name: query.getlist(name) for name in _FILTERS} | changes)

    text = _templates.get_template(template).render(
        visit=visit, here=here, games_query=games_query, **context
    )
    return HTMLResponse(text, visit.failure.status if visit.failure else 200)


def see(address: str) -> Response:
    return RedirectResponse(address, 303)
