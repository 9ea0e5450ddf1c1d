"""Recognizes bots with the same sources, whatever their files' names and their white space."""

import hashlib
import zipfile
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path, PurePosixPath

from turnhall.bots.manifest import MANIFEST_FILE
from turnhall.bots.sources import LANGUAGE_OF_SUFFIX
from turnhall.bots.starters import SOURCE_FILES, starter_files
from turnhall.runtime.limits import MB

_SPACES = b" \t\r\n\f\v"


def source_hash(bundle: Path) -> str:
    """Of its source files; or where it has none, of all but its manifest."""
    with zipfile.ZipFile(bundle) as archive:
        names = [name for name in archive.namelist() if name.lower() != MANIFEST_FILE]
        sources = [n for n in names if PurePosixPath(n).suffix.lower() in LANGUAGE_OF_SUFFIX]
        digests = []
        for name in sources or names:
            with archive.open(name) as file:
                digests.append(_digest(iter(partial(file.read, MB), b"")))
    return _combined(digests)


@cache
def starter_hashes(game: str) -> frozenset[str]:
    texts = (starter_files("bot", game, each)[SOURCE_FILES[each]] for each in SOURCE_FILES)
    return frozenset(_combined([_digest([text.encode()])]) for text in texts)


def _digest(chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk.translate(None, _SPACES))
    return digest.digest()


def _combined(digests: list[bytes]) -> str:
    return hashlib.sha256(b"".join(sorted(set(digests) - {_digest([])}))).hexdigest()[:32]
