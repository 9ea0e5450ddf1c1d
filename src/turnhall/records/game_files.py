"""Tells a sheet from a record from a game's own format, and referees whichever it is."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from turnhall.errors import InputError
from turnhall.files.document import parse_document
from turnhall.files.text import decode_text, open_limited, read_text
from turnhall.gamekit import GameFile, Json, Replayed, Verdict
from turnhall.games.registry import file_formats, game_named
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.audit import referee_record
from turnhall.matches.record import Record, parse_record
from turnhall.records.sheets import noted_forfeits, referee_sheet
from turnhall.runtime.limits import MB, limit

_SHEET, _RECORD = ".toml", ".json"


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


def verify_file(path: Path, overrides: Overrides = NO_OVERRIDES) -> Verdict:
    """A game that breaks the rules has a verdict too; only an unreadable file raises."""
    return replay_file(path, overrides, with_positions=False).verdict


def verify_games(path: Path, overrides: Overrides) -> Iterator[tuple[str, Verdict | InputError]]:
    for where, game in replay_games(path, overrides, with_positions=False):
        yield where, game if isinstance(game, InputError) else game.verdict


def replay_games(
    path: Path, overrides: Overrides, with_positions: bool = True
) -> Iterator[tuple[str, Replayed | InputError]]:
    """Each game's place and replay, or why it can't be read. A `.jsonl` has one on each line."""
    try:
        if path.suffix.lower() != ".jsonl":
            yield str(path), replay_file(path, overrides, with_positions)
            return
        is_empty = True
        with open_limited(path, "results_mb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    where, is_empty = f"{path}, line {number}", False
                    yield where, _replay_line(path, where, line, overrides)
        if is_empty:
            raise InputError(f"{path} holds no record.")
    except InputError as error:
        yield str(path), error


def _replay_line(
    path: Path, where: str, line: bytes, overrides: Overrides
) -> Replayed | InputError:
    if len(line) > limit("document_mb") * MB:
        return InputError(f"{where} is longer than the limit of {limit('document_mb')} MB.")
    try:
        return _replay_record(path, where, decode_text(line, where), overrides)
    except InputError as error:
        return error


def read_record(path: Path) -> Record | None:
    """None for a saved game of another kind."""
    text = read_text(path, "document_mb")
    return parse_record(text, str(path)) if _is_record(path, text) else None


def _is_record(path: Path, text: str) -> bool:
    suffix = path.suffix.lower()
    return suffix == _RECORD or (suffix != _SHEET and text.lstrip().startswith("{"))


def replay_file(path: Path, overrides: Overrides, with_positions: bool = True) -> Replayed:
    with open_limited(path, "document_mb") as opened:
        data = opened.read()
    file, suffix = overrides.of(path), path.suffix.lower()
    if suffix not in (_SHEET, _RECORD):
        for file_format in file_formats().values():
            if replayed := file_format.read(file, data, with_positions):
                return replayed
    text = decode_text(data, str(path))
    if _is_record(path, text):
        return _replay_record(path, str(path), text, overrides)
    replayed = referee_sheet(parse_document(text, str(path), path.parent), file.game, file.rules)
    replayed.verdict.forfeits = noted_forfeits(text, replayed.verdict.rulings)
    return replayed


def _replay_record(path: Path, where: str, text: str, overrides: Overrides) -> Replayed:
    record = parse_record(text, where)
    if overrides.game or overrides.rules:
        raise InputError(f"{where}: a record holds its own rules. Leave out --game and --rule.")
    try:
        fetch = partial(game_named(record.ruleset.game).find_file, overrides.of(path))
        return referee_record(record, fetch)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
