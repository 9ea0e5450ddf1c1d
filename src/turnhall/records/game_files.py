"""Tells a sheet from a record from a GCG file, and referees whichever it is."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from turnhall.errors import InputError
from turnhall.files.document import parse_document
from turnhall.files.text import decode_text, open_limited
from turnhall.games.protocol import Json
from turnhall.records.audit import referee_record
from turnhall.records.lexicons import LexiconFinder
from turnhall.records.record import parse_record
from turnhall.records.sheets import referee_sheet
from turnhall.records.verdict import Replayed, Verdict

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
    record = parse_record(text, str(path))
    if overrides.game or overrides.rules:
        raise InputError(f"{path}: a record holds its own rules. Leave out --game and --rule.")
    try:
        return referee_record(record, LexiconFinder(path.parent, overrides.lexicon))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
