"""Tells a sheet from a record from a GCG file, and referees whichever it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from turnhall.errors import InputError
from turnhall.files.document import parse_document
from turnhall.files.text import decode_text, open_limited
from turnhall.gamekit import Json
from turnhall.matches.audit import referee_record
from turnhall.matches.record import parse_record
from turnhall.matches.verdict import Replayed, Verdict
from turnhall.records.lexicons import LexiconFinder
from turnhall.records.sheets import referee_sheet
from turnhall.runtime.limits import MB, limit

Format = Literal["sheet", "record", "gcg"]

_SUFFIXES: dict[str, Format] = {".toml": "sheet", ".json": "record", ".gcg": "gcg"}
_GCG_ENCODING = re.compile(
    rb"#character-encoding[ \t]+((?:iso-?8859|latin|windows|cp|koi8)[\w-]{1,6})\s", re.IGNORECASE
)


class Overrides(NamedTuple):
    """`--game`, `--rule` and `--lexicon`."""

    game: str | None
    rules: Json
    lexicon: str | None

    def all_rules(self) -> Json:
        return self.rules | ({"lexicon": self.lexicon} if self.lexicon else {})


NO_OVERRIDES = Overrides(None, {}, None)


def verify_file(path: Path, overrides: Overrides = NO_OVERRIDES) -> Verdict:
    """A game that breaks the rules has a verdict too; only an unreadable file raises."""
    text = _read(path)
    if _format(path, text) == "gcg":
        from turnhall.records.gcg.games import verify_gcg

        return verify_gcg(text, str(path), overrides.game, overrides.all_rules())
    return _replay(path, text, overrides).verdict


def verify_games(path: Path, overrides: Overrides) -> Iterator[tuple[str, Verdict | InputError]]:
    """Each game's place and verdict, or why it can't be read. A `.jsonl` has one on each line."""
    try:
        if path.suffix.lower() != ".jsonl":
            yield str(path), verify_file(path, overrides)
            return
        is_empty = True
        with open_limited(path, "results_mb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    where, is_empty = f"{path}, line {number}", False
                    yield where, _verify_line(path, where, line, overrides)
        if is_empty:
            raise InputError(f"{path} holds no record.")
    except InputError as error:
        yield str(path), error


def _verify_line(path: Path, where: str, line: bytes, overrides: Overrides) -> Verdict | InputError:
    if len(line) > limit("document_mb") * MB:
        return InputError(f"{where} is longer than the limit of {limit('document_mb')} MB.")
    try:
        return _replay_record(path, where, decode_text(line, where), overrides).verdict
    except InputError as error:
        return error


def replay_file(path: Path, overrides: Overrides = NO_OVERRIDES) -> Replayed:
    """As `verify_file`, with the positions. For GCG that needs a lexicon."""
    text = _read(path)
    if _format(path, text) == "gcg":
        from turnhall.records.gcg.games import replay_gcg

        return replay_gcg(text, str(path), overrides.game, overrides.all_rules())
    return _replay(path, text, overrides)


def _read(path: Path) -> str:
    with open_limited(path, "document_mb") as file:
        data = file.read()
    try:
        return decode_text(_as_declared(data), str(path))
    except InputError:
        # Notes get pasted into GCG files in any encoding, and decide nothing.
        if path.suffix.lower() != ".gcg" or b"#player1" not in data:
            raise
        return decode_text(data.decode(errors="replace").encode(), str(path))


def _as_declared(data: bytes) -> bytes:
    """Heed a GCG file's one-byte encoding, unless an editor has since saved it as UTF-8."""
    if declared := _GCG_ENCODING.match(data):
        try:
            data.decode()
        except UnicodeDecodeError:
            with suppress(LookupError, UnicodeDecodeError):
                return data.decode(declared[1].decode()).encode()
    return data


def _format(path: Path, text: str) -> Format:
    if known := _SUFFIXES.get(path.suffix.lower()):
        return known
    if text.lstrip().startswith("{"):
        return "record"
    return "gcg" if re.search(r"^(#player1 |>)", text, re.MULTILINE) else "sheet"


def _replay(path: Path, text: str, overrides: Overrides) -> Replayed:
    if _format(path, text) == "sheet":
        document = parse_document(text, str(path), path.parent)
        return referee_sheet(document, overrides.game, overrides.all_rules())
    return _replay_record(path, str(path), text, overrides)


def _replay_record(path: Path, where: str, text: str, overrides: Overrides) -> Replayed:
    record = parse_record(text, where)
    if overrides.game or overrides.rules:
        raise InputError(f"{where}: a record holds its own rules. Leave out --game and --rule.")
    try:
        return referee_record(record, LexiconFinder(path.parent, overrides.lexicon))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
