"""Writes a game as a sheet that needs nothing but the files beside it."""

import json
from collections.abc import Sequence
from functools import lru_cache

import tomli_w

from turnhall.gamekit import Ruleset
from turnhall.games.registry import built_in_rulesets, default_rulesets
from turnhall.records.lexicons import lexicon_option

_MOVES_ON_A_LINE = 8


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
    if built_in_rulesets().get(base) != ruleset.game:
        base = default_rulesets()[ruleset.game]
    head, rules = {"game": base}, ruleset.options()
    if lexicon_hash := rules.pop("lexicon_hash", None):
        head["lexicon_hash"] = lexicon_hash
        rules["lexicon"] = lexicon_option(lexicon_hash)
    return tomli_w.dumps(head), "\n" + tomli_w.dumps({"rules": rules})
