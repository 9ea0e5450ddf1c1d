"""Reads a stranger's .zip or .tar.gz, in bounded time and memory."""

import gzip
import io
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from turnhall.bots.contents import Contents, is_clutter
from turnhall.errors import InputError
from turnhall.runtime.limits import KB, MB, limit

ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar\.gz|tgz|tar)$", re.IGNORECASE)

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_START = b"\x1f\x8b"
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_UNICODE_PATH_FIELD = 0x7075
# Folders, Finder's twin of each file and other clutter are entries too.
_ENTRIES_PER_FILE = 5
_INDEX_BYTES_PER_ENTRY = 256
_MAX_TAR_HEADER_BYTES = 32 * KB
_PEEKED_BYTES = 64 * KB
# zipfile can't bound what the other methods unpack in one step.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, struct.error, EOFError),
    *(NotImplementedError, ValueError, OverflowError, IndexError),
)


def is_archive(start: bytes) -> bool:
    """Judge by a file's first 512 bytes."""
    return start.startswith((*_ZIP_STARTS, _GZIP_START)) or start[257:263] in (
        b"ustar\0",
        b"ustar ",
    )


def extract(file: IO[bytes], contents: Contents) -> bytes:
    """Pass every file of the archive to `contents`, and return the archive's comment."""
    start = file.read(4)
    file.seek(0)
    try:
        if start.startswith(_ZIP_STARTS):
            return _extract_zip(file, contents)
        if start.startswith(_GZIP_START):
            file = cast("IO[bytes]", gzip.GzipFile(fileobj=file))
        _extract_tar(file, contents)
    except _DAMAGE:
        raise InputError(
            f"{contents.where} is damaged, cut short, or not a .zip or .tar.gz. Pack it again."
        ) from None
    return b""


def peek_into_zip(path: Path, name: str) -> tuple[list[str], bytes]:
    """Return the names in a zip, and the start of one of its files. Both are empty on a failure."""
    with suppress(*_DAMAGE, KeyError, RuntimeError), path.open("rb") as file:
        metered = _Metered(file, _max_index_bytes(), zipfile.BadZipFile())
        with zipfile.ZipFile(metered) as archive:
            if archive.getinfo(name).compress_type in _BOUNDED_METHODS:
                with archive.open(name) as member:
                    return archive.namelist(), member.read(_PEEKED_BYTES)
    return [], b""


def _max_index_bytes() -> int:
    return limit("upload_files") * _ENTRIES_PER_FILE * _INDEX_BYTES_PER_ENTRY + 128 * KB


class _Metered(io.RawIOBase):
    """zipfile and tarfile read an index or a header whole, however large it says it is."""

    def __init__(self, file: IO[bytes], allowance: int, refusal: Exception) -> None:
        self._file = file
        self._refusal = refusal
        self.allowance: int | None = allowance
        """How many more bytes of index may be read; None while files' own data is."""

    def read(self, size: int = -1) -> bytes:
        if self.allowance is None:
            return self._file.read(size)
        data = self._file.read(size if 0 <= size <= self.allowance else self.allowance + 1)
        self.allowance -= len(data)
        if self.allowance < 0:
            raise self._refusal
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET and not 0 <= offset < 2**40:
            raise ValueError(offset)
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True


def _extract_zip(file: IO[bytes], contents: Contents) -> bytes:
    max_entries = limit("upload_files") * _ENTRIES_PER_FILE
    metered = _Metered(file, _max_index_bytes(), contents.too_many())
    with zipfile.ZipFile(metered) as archive:
        metered.allowance = None
        if len(archive.infolist()) > max_entries:
            raise contents.too_many()
        wanted = []
        for entry in archive.infolist():
            name = _zip_name(entry)
            parts = contents.parts(name)
            if not is_clutter(parts) and _is_zipped_file(entry, name, contents):
                wanted.append((parts, entry))
        contents.expect(len(wanted), sum(entry.file_size for _, entry in wanted))
        # Entries that share their data could make a small archive be read ten thousand times.
        if sum(entry.compress_size for _, entry in wanted) > file.seek(0, io.SEEK_END):
            raise zipfile.BadZipFile
        for parts, entry in wanted:
            with archive.open(entry) as stream:
                contents.add(parts, stream)
        return archive.comment


def _is_zipped_file(entry: zipfile.ZipInfo, name: str, contents: Contents) -> bool:
    """False for a folder. Whatever is neither, or can't be read, is refused."""
    kind = stat.S_IFMT(entry.external_attr >> 16)
    if kind not in (0, stat.S_IFREG, stat.S_IFDIR):
        raise contents.not_a_file(name, is_link=kind == stat.S_IFLNK)
    if kind == stat.S_IFDIR or name.endswith(("/", "\\")):
        return False
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise contents.refusal(name, "is encrypted. Make the archive without a password.")
    if entry.compress_type not in _BOUNDED_METHODS:
        raise contents.refusal(name, "is compressed in an unusual way. Zip it with Deflate.")
    return True


def _zip_name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_FLAG:
        return entry.orig_filename
    raw = entry.orig_filename.encode("cp437")
    extra = entry.extra
    while len(extra) >= 4:
        field, size = struct.unpack_from("<HH", extra)
        if field == _UNICODE_PATH_FIELD and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode()
        extra = extra[4 + size :]
    return _legacy_name(raw)


def _legacy_name(raw: bytes) -> str:
    """Finder writes UTF-8 without saying so, and Windows its DOS code page."""
    with suppress(UnicodeDecodeError):
        name = raw.decode()
        # Cyrillic from DOS can be valid UTF-8 by chance, for a character that doesn't exist.
        if not any(unicodedata.category(character) == "Cn" for character in name):
            return name
    is_latin_word = re.search(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z]", raw)
    is_cyrillic_word = re.search(rb"[\x80-\xaf\xe0-\xf1]{3}", raw)
    return raw.decode("cp850" if is_latin_word and not is_cyrillic_word else "cp866")


def _extract_tar(file: IO[bytes], contents: Contents) -> None:
    max_entries = limit("upload_files") * _ENTRIES_PER_FILE
    # Skipped clutter is unpacked too, since a gzip stream can't be jumped over.
    max_bytes = limit("unpacked_mb") * MB + max_entries * 2 * KB
    metered = _Metered(file, _MAX_TAR_HEADER_BYTES, tarfile.ReadError())
    stream = cast("IO[bytes]", metered)
    with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
        for count, entry in enumerate(archive, 1):
            if count > max_entries:
                raise contents.too_many()
            if entry.size < 0 or archive.offset <= entry.offset:
                raise tarfile.ReadError
            if archive.offset > max_bytes:
                raise contents.too_large()
            name = _legacy_name(entry.name.encode(errors="surrogateescape"))
            parts = contents.parts(name)
            if not entry.isdir() and not is_clutter(parts):
                data = archive.extractfile(entry) if entry.isreg() else None
                if data is None:
                    raise contents.not_a_file(name, is_link=entry.issym() or entry.islnk())
                contents.expect(1, entry.size)
                metered.allowance = None
                contents.add(parts, data)
            metered.allowance = _MAX_TAR_HEADER_BYTES
        # tarfile takes a damaged header for the end. Only zeros may follow the last file, and
        # reading them also checks gzip's checksum.
        file.seek(archive.offset)
        padding = file.read(MB)
        if not padding or padding.strip(b"\0"):
            raise tarfile.ReadError
