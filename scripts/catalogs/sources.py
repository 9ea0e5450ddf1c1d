"""Where the text that a page can show is written."""

import re
from collections.abc import Iterator
from pathlib import Path

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.games.words.rules.scoring import counted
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
    "services/turnhall_services": "coordinator lookup referee rpc web store/bots.py",
    "src/turnhall": "bots contests errors.py files games tournaments client/rosters.py "
    "gamekit/simple/options.py gamekit/simple/state.py records/analysis/conclusion.py "
    "ratings/bradley_terry.py",
    "workers/turnhall_workers": "builds checks.py play runs.py sandbox/building.py",
}
# What only a terminal, a file or a program ever gets.
_NOT_ON_PAGES = re.compile(
    r"web/(api/(routes|openapi|waiting)|app|server|pages/refusals)\.py"
    r"|web/(languages|pages/publishing)/|/(gcg|house|search|solver|starters)/|engine/equity\.py|/env\.py"
    r"|words/(checks|exports|sheet_notices|play/views|play/choices|lexicon/dawg)\.py"
    r"|lexicon/(affixes|former|hunspell)\.py"
    r"|games/faults\.py|openspiel/(boards|engine)\.py"
    r"|(tournaments|contests)/(file|bot_list|tuning)\.py|jobs/abilities\.py|referee/endings_log\.py"
)
_STATES = (
    tournaments_pb2.TournamentState,
    contests_pb2.ContestState,
    bots_pb2.VersionState,
    work_pb2.WorkClass,
)
# Single words that the hall sends, or puts into its sentences.
_OTHER_TERMS = (
    "unchecked, upcoming, private, withdrawn, disqualified, resumed, started, archived, "
    "bot, match, contest, user, leaderboard, version, deadline, opens, "
    "create, start, pause, resume, finish, cancel, archive, enter, withdraw, edit, disqualify, "
    "reinstate, replay, redraw, announce, extend, freeze, "
    "nothing yet, win, draw, loss, semi-final, quarter-final, bye, "
    "played, exchanged, accepted, dismissed, resigned, pending, blank, answer, "
    "move limit, won, finished, stronger, not stronger, undecided, "
    "board full, went out, blocked, all passed, scoreless, pass, exchange, accept, challenge, "
    "resign, submissions a minute, writes a minute, Latin, Cyrillic, "
    "Board, krestoslovitsa, classic, plain, 1 comparison, "
    "the game {game}, it ran for more than {seconds} s"
    ", the referee's opening, Krestoslovitsa, Classic, waiting, winner, for the contest {name}, "
    "{name} (author), {name} (organizer), {name} (admin), {name} (worker)"
)


def files_of_site() -> list[Path]:
    return [path for pattern in _SITE for path in sorted(ROOT.glob(pattern))]


def files_of_hall() -> Iterator[Path]:
    for package, parts in _HALL.items():
        for part in (ROOT / package / each for each in parts.split()):
            for path in sorted(part.rglob("*.py")) if part.is_dir() else [part]:
                if not _NOT_ON_PAGES.search(path.relative_to(ROOT).as_posix()):
                    yield path


def terms() -> Iterator[tuple[Path, str]]:
    states = [name for enum in _STATES for name in enum.keys()[1:]]
    words = [name.split("_", 2)[2] for name in states] + [*FORFEIT_CAUSES, *FORMATS, *Role]
    for term in [word.lower().replace("_", " ") for word in words] + _OTHER_TERMS.split(", "):
        yield Path(__file__), term
    # Too short to be found in the source of Dots.
    yield Path(__file__), "box {name}"
    for noun in ("tile", "word"):
        # Small counts are written out.
        yield from ((Path(__file__), counted(count, noun)) for count in range(11))
        yield Path(__file__), f"{{count}} {noun}s"
