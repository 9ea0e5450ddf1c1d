"""Saves one game where `--out` says, in the form that its suffix names."""

import os
import shutil
from pathlib import Path

from turnhall.cli.common.output import notice
from turnhall.errors import InputError
from turnhall.gamekit import Ruleset
from turnhall.games.registry import file_formats
from turnhall.matches.record import Record, record_json
from turnhall.records.exports import files_beside, format_text, sheet_text

_SHEET, _RECORD = ".toml", ".json"


def _own_format(out: Path) -> str | None:
    return None if out.suffix.lower() in (_SHEET, _RECORD) else out.suffix.lower()[1:]


def check_writable(out: Path) -> None:
    """Before the game, so that a person doesn't play it all only to lose it."""
    if (own := _own_format(out)) is not None and own not in file_formats():
        others = " or ".join(f".{suffix}" for suffix in file_formats())
        raise InputError(
            f"--out {out}: end it in {_SHEET} for a sheet, {_RECORD} for a record, or {others}."
        )
    if not out.parent.is_dir():
        raise InputError(f"--out {out}: there is no folder {out.parent}.")
    if out.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK):
        raise InputError(f"--out {out}: no file can be written there.")


def check_fits(out: Path, ruleset: Ruleset, seats: int) -> None:
    if own := _own_format(out):
        file_formats()[own].check_fits(ruleset, seats)


def save_record(record: Record, ruleset: Ruleset, out: Path) -> None:
    if out.suffix.lower() == _SHEET:
        out.write_text(sheet_text(record, ruleset.files().__getitem__), encoding="utf-8")
    elif own := _own_format(out):
        out.write_text(format_text(own, record, ruleset.files().__getitem__), encoding="utf-8")
    else:
        out.write_bytes(record_json(record) + b"\n")
    for name, path in files_beside(ruleset).items():
        if not (out.parent / name).exists():
            shutil.copyfile(path, out.parent / name)
    notice(f"Saved {out}.")
