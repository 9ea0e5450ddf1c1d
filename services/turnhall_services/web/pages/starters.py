"""The page on writing a bot, and the working bots that it gives away."""

import io
import zipfile

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.bots.starters import SOURCE_FILES, starter_files
from turnhall.games.registry import is_available
from turnhall_services.web.downloads import attachment
from turnhall_services.web.games import GAMES
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import Visit

_LANGUAGE_NAMES = {"javascript": "JavaScript", "cpp": "C++"}


def starters_of(game: str) -> list[tuple[str, str]]:
    """Each programming language, with its label."""
    languages = SOURCE_FILES if is_available(game) else ()
    return [(each, _LANGUAGE_NAMES.get(each, each.capitalize())) for each in languages]


def starter_zip(game: str, language: str, file_name: str) -> Response:
    if language not in dict(starters_of(game)):
        raise HTTPException(404)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in starter_files("bot", game, language).items():
            archive.writestr(f"bot/{name}", text)
    return Response(packed.getvalue(), 200, attachment(file_name), "application/zip")


def guide(visit: Visit) -> Response:
    starters = {game: starters_of(game) for game in GAMES}
    return render(visit, "write_a_bot.html", starters=starters)


def starter(visit: Visit) -> Response:
    game, language = visit.path["game"], visit.path["language"]
    return starter_zip(game, language, f"{game.replace(':', '-')}-{language}.zip")
