"""Writes a record as a sheet, or in a game's own format."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import tomli_w

from turnhall.gamekit import Fetch, InputError, Ruleset
from turnhall.games.registry import file_formats, game_named, game_of
from turnhall.games.rulesets import version_option
from turnhall.matches.record import Record, replay, ruleset_of

_MOVES_ON_A_LINE = 8


def files_beside(ruleset: Ruleset) -> Mapping[str, Path]:
    """What must be copied next to this ruleset's sheets and records, by file name."""
    return game_named(ruleset.game).files_beside(ruleset)


def formats_for(ruleset: Ruleset, seats: int) -> Iterator[str]:
    """The suffixes of the game's own formats that can hold such a match."""
    for suffix, file_format in game_named(ruleset.game).formats().items():
        with suppress(InputError):
            file_format.check_fits(ruleset, seats)
            yield suffix


def format_text(suffix: str, record: Record, fetch: Fetch) -> str:
    """The match in one of `file_formats`. Raises `InputError` if that can't hold it."""
    file_format, played = file_formats()[suffix], replay(record, fetch)
    file_format.check_fits(ruleset_of(record.ruleset, fetch), len(record.players))
    return file_format.write(record.players, played.states, played.rulings)


def sheet_text(record: Record, fetch: Fetch) -> str:
    """The game as a sheet. Write `files_beside(ruleset)` in the same folder."""
    ruleset = ruleset_of(record.ruleset, fetch)
    draws = replay(record, fetch).state.draws() if record.key else None
    head, rules = _ruleset_text(ruleset)
    parts = [f"# Match {_quoted(record.match)[1:-1]}\n" if record.match else "", head]
    if record.replaced:
        parts.insert(1, "# The jury has replaced this match, so its result doesn't count.\n")
    parts.append(f"players = [{', '.join(map(_quoted, record.players))}]\n")
    if draws is not None:
        parts.append(f"draws = {_quoted(draws)}\n")
    if record.opening_length:
        parts.append(f"opening = {record.opening_length}\n")
    parts.append("moves = [\n")
    row: list[str] = []
    for number, move in enumerate(record.moves, 1):
        row.append(_quoted(move.move))
        if move.forfeit or len(row) == _MOVES_ON_A_LINE or number == len(record.moves):
            comment = f"  # forfeit: {_quoted(move.forfeit)[1:-1]}" if move.forfeit else ""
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
    game, base = game_named(ruleset.game), ruleset.name.partition(" ")[0]
    if game_of(base) != ruleset.game:
        base = game.rulesets[0]
    rules = game.sheet_options(ruleset) | version_option(ruleset)
    head = {"game": base} | {key: rules.pop(key) for key in game.sheet_keys if key in rules}
    return tomli_w.dumps(head), "\n" + tomli_w.dumps({"rules": rules})
