"""A game's blank board, to print."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall_services.web.games import BLANK_BOARDS
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import Visit


def blank_board(visit: Visit) -> Response:
    game = visit.path.get("game") or next(iter(BLANK_BOARDS))
    if not (board := BLANK_BOARDS.get(game)):
        raise HTTPException(404)
    field = board.field
    value = visit.query.text(field.name)
    if value and field.choices:
        visit.query.choice(field.name, [c if isinstance(c, str) else c[0] for c in field.choices])
    value = value or field.default
    return render(
        visit, "print.html", game=game, board=board, value=value, setup=board.setup(value)
    )
