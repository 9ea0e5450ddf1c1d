"""Text files of any common encoding, read within a stated size limit."""

import codecs
import io
import os
import re
import stat
from pathlib import Path
from typing import BinaryIO

from turnhall.errors import InputError
from turnhall.files.names import composed
from turnhall.runtime.limits import MB, limit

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
_CYRILLIC_PAIR = re.compile(rb"[\xc0-\xff]{2}")
# An accent inside a Latin word, or the × of 5×5.
_WESTERN_PAIR = re.compile(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xff][A-Za-z]|\d ?\xd7 ?\d")


def open_limited(path: Path, limit_name: str) -> BinaryIO:
    """Open a file, seekable, refusing one that is larger than the limit (in MB)."""
    max_mb = limit(limit_name)
    try:
        file = path.open("rb")
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= max_mb * MB:
            return file
        with file:
            # A pipe or a device has no size, and may never end.
            data = file.read(max_mb * MB + 1) if status.st_size <= max_mb * MB else None
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file.") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a file name.") from None
    if data is None or len(data) > max_mb * MB:
        raise InputError(
            f"{path} is larger than the limit of {max_mb} MB (TURNHALL_LIMIT_{limit_name.upper()})."
        )
    return io.BytesIO(data)


def read_text(path: Path, limit_name: str) -> str:
    """Return the file's text, composed (NFC) and with \\n ending each line."""
    with open_limited(path, limit_name) as file:
        return decode_text(file.read(), str(path))


def decode_text(data: bytes, where: str) -> str:
    """As `read_text`, for bytes already in hand. `where` names them in an error."""
    encoding = detect_encoding(io.BytesIO(data), where)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise undecodable(where) from None
    if "\0" in text:
        raise undecodable(where)
    # Joined files leave marks in the middle, and DOS ended a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return composed(text.replace("\r\n", "\n").replace("\r", "\n"))


def undecodable(where: str) -> InputError:
    return InputError(f"{where} is not text, or is damaged. Save it as plain text in UTF-8.")


def detect_encoding(file: BinaryIO, where: str) -> str:
    """Name the encoding of a seekable file, and leave it at its start."""
    try:
        start = file.read(4096)
        for signature, what in _OTHER_FORMATS.items():
            if start.startswith(signature):
                raise InputError(f"{where} is {what}. Save it as plain text in UTF-8.")
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if start.startswith(mark):
                return encoding
        if b"\0" in start:
            return _unmarked_utf16(start, where)
        file.seek(0)
        return _utf8_or_legacy(file, where)
    finally:
        file.seek(0)


def _unmarked_utf16(start: bytes, where: str) -> str:
    # The high byte of a Latin character is 0, and that of a Cyrillic one is 4.
    for high_bytes, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if high_bytes.count(0) + high_bytes.count(4) > 0.8 * len(high_bytes):
            return encoding
    raise undecodable(where)


def _utf8_or_legacy(file: BinaryIO, where: str) -> str:
    decoder = codecs.getincrementaldecoder("utf-8")()
    sample = b""
    try:
        while chunk := file.read(MB):
            sample = chunk
            decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return _legacy_encoding(sample, where)
    return "utf-8"


def _legacy_encoding(sample: bytes, where: str) -> str:
    salvaged = sample.decode("utf-8", "ignore")
    sound_characters = len(salvaged) - len(salvaged.encode("ascii", "ignore"))
    if sound_characters > len(sample) - len(salvaged.encode()):
        raise InputError(f"{where} mixes UTF-8 with other bytes. Save it again as UTF-8.")
    is_western = len(_WESTERN_PAIR.findall(sample)) > len(_CYRILLIC_PAIR.findall(sample))
    return "cp1252" if is_western else "cp1251"
