"""Writes a game as a sheet that needs nothing but the files beside it."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import tomli_w

from turnhall.games.protocol import Ruleset
from turnhall.games.registry import BUILT_IN_RULESETS, GAMES

_MOVES_ON_A_LINE = 8


def file_name_beside(file_hash: str) -> str:
    return f"lexicon-{file_hash}.txt"


def files_beside(ruleset: Ruleset) -> Mapping[str, Path]:
    """What must be copied next to this ruleset's sheets and records, by file name."""
    return {file_name_beside(file_hash): path for file_hash, path in ruleset.files().items()}


def write_sheet(
    ruleset: Ruleset,
    players: Sequence[str],
    draws: str | None,
    moves: Sequence[tuple[str, str]],
    match: str,
) -> str:
    """Each move comes with the cause of its forfeit, or ""."""
    head, rules = _ruleset_text(ruleset)
    parts = [f"# Match {_quoted(match)[1:-1]}\n" if match else "", head]
    parts.append(f"players = [{', '.join(map(_quoted, players))}]\n")
    if draws is not None:
        parts.append(f"draws = {_quoted(draws)}\n")
    parts.append("moves = [\n")
    row: list[str] = []
    for number, (move, forfeit) in enumerate(moves, 1):
        row.append(_quoted(move))
        if forfeit or len(row) == _MOVES_ON_A_LINE or number == len(moves):
            comment = f"  # forfeit: {_quoted(forfeit)[1:-1]}" if forfeit else ""
            parts.append(f"  {', '.join(row)},{comment}\n")
            row.clear()
    return f"{''.join(parts)}]\n{rules}"


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    # A JSON string is a TOML string, but for the delete character.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


@lru_cache(maxsize=8)
def _ruleset_text(ruleset: Ruleset) -> tuple[str, str]:
    """What goes above the moves, and what goes below."""
    base = ruleset.name.partition(" ")[0]
    if BUILT_IN_RULESETS.get(base) != ruleset.game:
        base = GAMES[ruleset.game][0]
    return tomli_w.dumps({"game": base}), "\n" + tomli_w.dumps({"rules": ruleset.options()})
