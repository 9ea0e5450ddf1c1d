"""Keeps analyses in the cache folder, so that a second look at a game costs nothing."""

import hashlib
import inspect
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from turnhall.gamekit import MoveAnalysis, Replayed
from turnhall.records.analysis.moves import analyse_replayed
from turnhall.runtime.folders import cache_folder

MAX_KEPT = 5000
_SOURCES = (".py", ".json", ".so")
_DECODER = msgspec.json.Decoder(list[MoveAnalysis])


def cached_analysis(replayed: Replayed, seconds: float = 0) -> list[MoveAnalysis]:
    if not replayed.ruleset.has_analysis:
        return analyse_replayed(replayed)
    path = cache_folder() / "analyses" / f"{_key(replayed, seconds)}.json"
    # A file that is missing or half written is only made again.
    with suppress(OSError, msgspec.DecodeError):
        return _DECODER.decode(path.read_bytes())
    encoded = msgspec.json.encode(analyse_replayed(replayed, seconds))
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(encoded)
        _drop_oldest(path.parent)
    # Decoded, so that a whole number prints the same both times.
    return _DECODER.decode(encoded)


def _key(replayed: Replayed, seconds: float) -> str:
    ruleset, verdict = replayed.ruleset, replayed.verdict
    game_folder = Path(inspect.getfile(type(ruleset))).parent
    facts = [
        [_source_times(game_folder), _source_times(Path(__file__).parent)],
        os.environ.get("TURNHALL_PURE_PYTHON", ""),
        [ruleset.game, ruleset.options(), len(verdict.players), seconds],
        [verdict.opening, sorted(verdict.forfeits), verdict.rulings],
        [state.holdings() if state else None for state in replayed.states],
    ]
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()


@cache
def _source_times(folder: Path) -> list[int]:
    """Changes with the code that judges, whether by an upgrade or by an author's edit."""
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    return [path.stat().st_mtime_ns for path in sorted(paths) if path.suffix in _SOURCES]


def _drop_oldest(folder: Path) -> None:
    paths = list(folder.iterdir())
    if len(paths) > MAX_KEPT:
        for path in sorted(paths, key=lambda path: path.stat().st_mtime_ns)[: -MAX_KEPT * 9 // 10]:
            path.unlink(missing_ok=True)
