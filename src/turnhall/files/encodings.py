"""Finds a file's encoding: by its mark, as UTF-8, by its first line, or else by a guess."""

import codecs
import re
import string
from collections.abc import Callable
from typing import BinaryIO

from turnhall.errors import InputError
from turnhall.files.notices import held_notices, warn
from turnhall.runtime.limits import KB, MB

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip, Word or Excel file",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
}
# Ours, as a spreadsheet may pad it; Python's; and GCG's.
_DECLARATION = re.compile(
    r'"?#[ \t]*(?:-\*- )?(?:(?:en)?coding[ \t]*[:=]|character-encoding)[ \t]*'
    r'([\w-]{1,30})(?: -\*-)?[ \t",;]*(?=[\r\n])',
    re.IGNORECASE | re.ASCII,
)
# The escape rules out unicode_escape, which would warn of any backslash that begins none.
_ASCII_PROBE = string.printable.replace("\\", "") + r"\u0041"
_WORD = re.compile(rb"[^\x00-\x20\"#(),/:;=]{1,4000}")
_SAMPLE_BYTES = 8 * KB


class DamagedUtf8(InputError):
    """Most of the file is sound, so a reader of separate lines can go on."""


def undecodable(where: str) -> InputError:
    return InputError(f"{where} is not text, or is damaged. Save it as plain text in UTF-8.")


def detect_encoding(file: BinaryIO, where: str, fit: Callable[[str], float] | None = None) -> str:
    """Name the encoding of a seekable file, and leave it at its start.

    `fit` says how well the file serves its purpose in an encoding, from 0 to 1.
    """
    try:
        start = file.read(4096)
        for signature, what in _OTHER_FORMATS.items():
            if start.startswith(signature):
                advice = ' For a spreadsheet, that is "CSV UTF-8".' if "Excel" in what else ""
                raise InputError(f"{where} is {what}. Save it as plain text in UTF-8.{advice}")
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if start.startswith(mark):
                return encoding
        if b"\0" in start:
            return _unmarked_utf16(start, where)
        if (chunk := _first_bad_chunk(file, "utf-8")) is None:
            return "utf-8"
        _refuse_damaged_utf8(chunk, where)
        if declared := _DECLARATION.match(start.decode("latin-1")):
            if is_code_page(declared[1]) and _first_bad_chunk(file, declared[1]) is None:
                return declared[1]
            warn(f'{where} names the encoding "{declared[1]}", which is unknown or doesn\'t fit.')
        return _guessed(file, where, fit)
    finally:
        file.seek(0)


def without_declaration(text: str) -> str:
    """The line that names the encoding is left empty, so that the others keep their numbers."""
    declared = _DECLARATION.match(text)
    return text[declared.end() :] if declared and is_code_page(declared[1]) else text


def is_code_page(name: str) -> bool:
    """Whether Python knows it as an encoding in which ASCII is itself."""
    try:
        return _ASCII_PROBE.encode().decode(name) == _ASCII_PROBE
    except (LookupError, ValueError):
        return False


def _unmarked_utf16(start: bytes, where: str) -> str:
    # The high byte of a Latin character is 0, and that of a Cyrillic one is 4.
    for high_bytes, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if high_bytes.count(0) + high_bytes.count(4) > 0.8 * len(high_bytes):
            return encoding
    raise undecodable(where)


def _first_bad_chunk(file: BinaryIO, encoding: str) -> bytes | None:
    decoder, last = codecs.getincrementaldecoder(encoding)(), b""
    file.seek(0)
    try:
        while chunk := file.read(MB):
            decoder.decode(last := chunk)
        decoder.decode(b"", final=True)
    except UnicodeError:
        return last
    return None


def _refuse_damaged_utf8(chunk: bytes, where: str) -> None:
    salvaged = chunk.decode("utf-8", "ignore")
    sound_characters = len(salvaged) - len(salvaged.encode("ascii", "ignore"))
    if sound_characters > len(chunk) - len(salvaged.encode()):
        raise DamagedUtf8(f"{where} mixes UTF-8 with other bytes. Save it again as UTF-8.")


def _sample(file: BinaryIO) -> list[bytes]:
    """Different words that aren't ASCII, from all over the file, since a list is often sorted."""
    words: dict[bytes, None] = {}
    file.seek(0)
    while chunk := file.read(MB) + file.readline(KB):
        if not chunk.isascii():
            found = [word for word in dict.fromkeys(_WORD.findall(chunk)) if not word.isascii()]
            words |= dict.fromkeys(_thinned(found))
        if len(words) > _SAMPLE_BYTES or (words and file.tell() > 8 * MB):
            break
    return _thinned(list(words))


def _thinned(words: list[bytes]) -> list[bytes]:
    return words[:: 1 + sum(map(len, words)) // _SAMPLE_BYTES]


def _guessed(file: BinaryIO, where: str, fit: Callable[[str], float] | None) -> str:
    # The detector is slow to import, and most files are UTF-8.
    from turnhall.files.code_pages import guess_code_page

    words = _sample(file)
    with held_notices():
        guess = guess_code_page(b" ".join(words), fit)
    if guess is None:
        raise undecodable(where)
    if not guess.is_sure:
        other = guess.rival or "koi8-r"
        differing = (w for w in words if w.decode(guess.encoding) != w.decode(other, "replace"))
        example = next(differing, words[0]).decode(guess.encoding)[:30]
        warn(
            f'{where} is not UTF-8, and was read as {guess.encoding}, which gives "{example}".'
            " If that is wrong, save it as UTF-8, or name its encoding in a first line such as"
            f' "# encoding: {other}".'
        )
    return guess.encoding
