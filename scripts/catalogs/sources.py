"""Where the text that a page can show is written."""

from collections.abc import Iterator
from pathlib import Path

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.tournaments.plan import FORMATS
from turnhall.v1 import bots_pb2, contests_pb2, tournaments_pb2, work_pb2
from turnhall_services.store.documents import Role

ROOT = Path(__file__).resolve().parents[2]
_WEB = "services/turnhall_services/web"

_SITE = (
    f"{_WEB}/**/*.py",
    f"{_WEB}/**/*.html",
    f"{_WEB}/**/*.js",
    "src/turnhall/games/*/web/**/*.js",
)
_HALL = {
    "services/turnhall_services": (
        "coordinator",
        "lookup",
        "referee",
        "rpc",
        "web",
        "store/bots.py",
    ),
    "src/turnhall": (
        *("bots", "contests", "errors.py", "files", "games", "tournaments"),
        *("client/labels.py", "client/rosters.py", "records/analysis.py"),
    ),
    "workers/turnhall_workers": ("builds", "checks.py", "play", "runs.py", "sandbox/building.py"),
}
# What only a terminal, a file or a program ever gets.
_NOT_ON_PAGES = (
    *("web/api/routes.py", "web/api/openapi.py", "web/server.py", "web/pages/publishing/"),
    *("web/pages/refusals.py", "web/languages/", "coordinator/jobs/abilities.py"),
    *(
        "/gcg/",
        "/house/",
        "/search/",
        "/env.py",
        "/starters/",
        "words/checks.py",
        "words/exports.py",
    ),
    *("words/play/views.py", "words/play/choices.py", "words/lexicon/dawg.py"),
    *("tournaments/bot_list.py", "referee/endings_log.py"),
)
_STATES = (
    tournaments_pb2.TournamentState,
    contests_pb2.ContestState,
    bots_pb2.VersionState,
    work_pb2.WorkClass,
)
# Single words that the hall sends, or puts into its sentences.
_OTHER_TERMS = """
    unchecked upcoming experiment private bot tournament match contest user leaderboard version game ruleset
    create start pause resume finish cancel archive enter withdraw edit disqualify reinstate replay
    announce extend freeze withdrawn disqualified deleted resumed started archived deadline opens
    winner loser win draw loss final semi-final quarter-final bye
    placed exchanged passed accepted challenged resigned pending drawn blank repeated
    pass exchange accept challenge resign ready answer move
"""


def files_of_site() -> list[Path]:
    return [path for pattern in _SITE for path in sorted(ROOT.glob(pattern))]


def files_of_hall() -> Iterator[Path]:
    for package, parts in _HALL.items():
        for part in (ROOT / package / each for each in parts):
            for path in sorted(part.rglob("*.py")) if part.is_dir() else [part]:
                if not any(each in path.relative_to(ROOT).as_posix() for each in _NOT_ON_PAGES):
                    yield path


def terms() -> Iterator[tuple[Path, str]]:
    states = [name for enum in _STATES for name in enum.keys()[1:]]
    words = [name.split("_", 2)[2] for name in states] + [*FORFEIT_CAUSES, *FORMATS, *Role]
    for word in words + _OTHER_TERMS.split():
        yield Path(__file__), word.lower().replace("_", " ")
