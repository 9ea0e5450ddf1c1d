"""Tells a sheet from a record from a game's own format, and referees whichever it is."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import json

from turnhall.errors import InputError
from turnhall.files.document import decode_document
from turnhall.files.encodings import undecodable
from turnhall.files.notices import held_notices
from turnhall.files.text import decode_text, open_limited, read_lines
from turnhall.gamekit import GameFile, Json, Replayed, Verdict
from turnhall.games.registry import file_formats, game_named
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.audit import referee_record
from turnhall.matches.record import Record, parse_record
from turnhall.records.sheets import noted_forfeits, referee_sheet, sheet_fit
from turnhall.runtime.limits import MB, limit

_SHEET, _RECORD = ".toml", ".json"
_MAX_SHOWN_LINES = 20
_MAX_UNREADABLE_IN_A_ROW = 1000


class Overrides(NamedTuple):
    """What the command line says of a file's rules."""

    game: str | None
    rules: Json
    files: Json
    """Options that only say where a file is, which a record may be given too."""

    def of(self, path: Path) -> GameFile:
        load = partial(load_ruleset, folder=Path())
        return GameFile(path, self.game, self.rules | self.files, load)


NO_OVERRIDES = Overrides(None, {}, {})


def verify_games(path: Path, overrides: Overrides) -> Iterator[tuple[str, Verdict | InputError]]:
    for where, game in replay_games(path, overrides, with_positions=False):
        yield where, game if isinstance(game, InputError) else game.verdict


def replay_games(
    path: Path, overrides: Overrides, with_positions: bool = True
) -> Iterator[tuple[str, Replayed | InputError]]:
    """Each game's place and replay, or why it can't be read. A `.jsonl` has one on each line."""
    try:
        if path.name.lower().endswith((".jsonl", ".jsonl.txt")):
            yield from _replay_lines(path, overrides)
        else:
            yield str(path), replay_file(path, overrides, with_positions)
    except InputError as error:
        yield str(path), error


def _replay_lines(path: Path, overrides: Overrides) -> Iterator[tuple[str, Replayed | InputError]]:
    number = unreadable = in_a_row = 0
    for number, line in read_lines(path, "results_mb"):
        where = f"{path}, line {number}"
        game = _replay_line(path, where, line, overrides)
        is_unreadable = isinstance(game, InputError)
        unreadable += is_unreadable
        in_a_row = in_a_row + 1 if is_unreadable else 0
        if not is_unreadable or unreadable <= _MAX_SHOWN_LINES:
            yield where, game
        if in_a_row == _MAX_UNREADABLE_IN_A_ROW:
            raise InputError(
                f"{path}: {in_a_row:,} lines in a row can't be read, so the rest, after line"
                f" {number}, was not tried. Each line must be an exported record."
            )
    if not number:
        raise InputError(f"{path} holds no record.")
    if unreadable > _MAX_SHOWN_LINES:
        raise InputError(
            f"{path}: {unreadable:,} lines can't be read. The first {_MAX_SHOWN_LINES} are shown."
        )


def _replay_line(
    path: Path, where: str, line: str | None, overrides: Overrides
) -> Replayed | InputError:
    if line is None:
        return undecodable(where)
    if len(line) > limit("document_mb") * MB:
        return InputError(f"{where} is longer than the limit of {limit('document_mb')} MB.")
    try:
        return _replay_record(path, where, line, overrides)
    except InputError as error:
        return error


def read_record(path: Path) -> Record | None:
    """None for a saved game of another kind."""
    data = _content(path)
    return parse_record(decode_text(data, str(path)), str(path)) if _is_record(path, data) else None


def _content(path: Path) -> bytes:
    with open_limited(path, "document_mb") as file:
        return file.read()


def _is_record(path: Path, data: bytes) -> bool:
    if (suffix := path.suffix.lower()) in (_SHEET, _RECORD):
        return suffix == _RECORD
    with held_notices():
        return decode_text(data, str(path)).lstrip().startswith("{")


def replay_file(path: Path, overrides: Overrides, with_positions: bool = True) -> Replayed:
    data, file, suffix = _content(path), overrides.of(path), path.suffix.lower()
    if suffix not in (_SHEET, _RECORD):
        for file_format in file_formats().values():
            if replayed := file_format.read(file, data, with_positions):
                return replayed
    if _is_record(path, data):
        return _replay_record(path, str(path), decode_text(data, str(path)), overrides)
    document = decode_document(data, path, partial(sheet_fit, game=file.game, rules=file.rules))
    replayed = referee_sheet(document, file.game, file.rules)
    replayed.verdict.forfeits = noted_forfeits(document.source, replayed.verdict.rulings)
    return replayed


def _replay_record(path: Path, where: str, text: str, overrides: Overrides) -> Replayed:
    record = parse_record(text, where)
    if overrides.game or overrides.rules:
        raise InputError(f"{where}: a record holds its own rules. Leave out --game and --rule.")
    try:
        fetch = partial(_find_file, record, path, overrides)
        return referee_record(record, fetch)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _find_file(record: Record, path: Path, overrides: Overrides, file_hash: str) -> Path:
    """The record's own options say how to read a file: a word list's case depends on the tiles."""
    own = overrides._replace(rules=json.decode(record.ruleset.options_json))
    return game_named(record.ruleset.game).find_file(own.of(path), file_hash)
