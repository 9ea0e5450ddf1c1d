"""A backup's file: the line `turnhall backup 1`, then one gzip stream of frames.

A frame is four bytes of length, big-endian, and a MessagePack map with a `type`: one `start`, any
number of `key` and `file`, and one `end`. gzip's own checksum covers them all.
"""

import contextlib
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from typing import IO

import msgspec
from msgspec import Struct

from turnhall.errors import InputError
from turnhall.runtime.limits import MB
from turnhall_services.store.connection import FORMAT_VERSION
from turnhall_services.store.files import Shelf
from turnhall_services.store.snapshot import KeyPiece

BACKUP_FORMAT = 1
MAGIC = b"turnhall backup "

_MAX_FRAME_BYTES = 64 * MB
_STORED_NAME = re.compile(r"[\w-]{1,200}(/[\w-]{1,200}){0,2}", re.ASCII)


class Start(Struct, tag="start"):
    hall_format: int
    turnhall_version: str
    made_ms: int


class FilePiece(Struct, tag="file"):
    """The pieces of one file follow each other."""

    shelf: Shelf
    name: str
    data: bytes

    def __post_init__(self) -> None:
        if not is_stored_name(self.name):
            raise ValueError("no name in a file store")


class End(Struct, tag="end", omit_defaults=True):
    missing: list[str] = []
    """The files, as "SHELF/NAME", that its maker allowed it to lack."""


Frame = Start | KeyPiece | FilePiece | End


def is_stored_name(name: str) -> bool:
    return bool(_STORED_NAME.fullmatch(name))


@contextlib.contextmanager
def writing(file: IO[bytes], start: Start) -> Iterator[Callable[[Frame], None]]:
    """The caller writes the `end`, without which no reader takes the file."""
    file.write(b"%s%d\n" % (MAGIC, BACKUP_FORMAT))
    # Records and bundles are compressed already. The name would be the path of a temporary file.
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as stream:

        def write(frame: Frame) -> None:
            packed = msgspec.msgpack.encode(frame)
            stream.write(len(packed).to_bytes(4) + packed)

        write(start)
        yield write


def read_frames(file: IO[bytes], where: str) -> Iterator[Frame]:
    """From the file's start. Raises `InputError`, for some damage only just before the `end`."""
    file.seek(0)
    line = file.readline(64)
    if not (stated := re.fullmatch(rb"%s([0-9]+)\n" % MAGIC, line)):
        raise _refusal(where, "is no backup that `turnhall backup` made")
    if int(stated[1]) != BACKUP_FORMAT:
        raise _newer(where, "is a backup", int(stated[1]), BACKUP_FORMAT)
    try:
        with gzip.GzipFile("", "rb", fileobj=file) as stream:
            frame = _next_frame(stream)
            if not isinstance(frame, Start):
                raise ValueError
            if not 1 <= frame.hall_format <= FORMAT_VERSION:
                raise _newer(where, "holds a hall", frame.hall_format, FORMAT_VERSION)
            while not isinstance(frame, End):
                yield frame
                frame = _next_frame(stream)
            if stream.read(1):
                raise ValueError
            yield frame
    except EOFError:
        raise _refusal(where, "is cut short. Copy it again, or use an earlier backup") from None
    except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError):
        raise _refusal(where, "is damaged. Copy it again, or use an earlier backup") from None


_decode: Callable[[bytes], Frame] = msgspec.msgpack.Decoder(Frame).decode


def _next_frame(stream: gzip.GzipFile) -> Frame:
    size = int.from_bytes(_exactly(stream, 4))
    if size > _MAX_FRAME_BYTES:
        raise ValueError
    try:
        return _decode(_exactly(stream, size))
    except msgspec.DecodeError:
        raise ValueError from None


def _exactly(stream: gzip.GzipFile, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data


def _refusal(where: str, problem: str) -> InputError:
    return InputError(f"{where} {problem}. Nothing was changed.")


def _newer(where: str, what: str, found: int, known: int) -> InputError:
    problem = f"{what} of format {found}, and this Turnhall reads format {known}. Upgrade Turnhall"
    return _refusal(where, problem)
