"""Stores a bundle in pieces, so that the files which versions share are kept and counted once."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from turnhall.bots.bundle import Bundle
from turnhall.runtime.limits import KB
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.quota import admit_bytes
from turnhall_services.store import Store
from turnhall_services.store.files import Shelf

_PIECE_BYTES = 256 * KB
_CUT_AT_ONE_NAME_IN = 8


def keep_bundle(store: Store, bundle: Bundle, owner: str, caller: Caller) -> None:
    whole = f"{Shelf.BUNDLES}/{bundle.hash}"
    cuts = [0, bundle.size] if store.storage.has(whole) else list(_cuts(bundle.path, bundle.size))
    content = memoryview(bundle.path.read_bytes())
    pieces = [content[start:stop] for start, stop in pairwise(cuts)]
    hashes = [hashlib.sha256(piece).hexdigest() for piece in pieces]
    named = {f"{Shelf.BUNDLES}/{each}": piece for each, piece in zip(hashes, pieces, strict=True)}
    # The whole has no file of its own, but its list of pieces is deleted as a file would be.
    sizes = {whole: 0} | {name: len(piece) for name, piece in named.items()}
    store.storage.charge(owner, sizes, admit_bytes(caller))
    for name, piece in named.items():
        store.storage.keep(name, bytes(piece))
    if len(pieces) > 1:
        store.storage.set_pieces(bundle.hash, hashes)


def _cuts(path: Path, size: int) -> Iterator[int]:
    """Offsets in the archive. A file's bytes there depend only on its name and content.

    A large file is a piece of its own. Small ones are cut by their names, and not by a count of
    bytes, so that a change to one leaves the others' pieces as they were.
    """
    with zipfile.ZipFile(path) as archive:
        members, index_start = archive.infolist(), archive.start_dir
    yield (last := 0)
    for before, member in pairwise(members):
        is_beside_large = max(before.compress_size, member.compress_size) >= _PIECE_BYTES
        is_chosen = zlib.crc32(member.filename.encode()) % _CUT_AT_ONE_NAME_IN == 0
        if is_beside_large or (is_chosen and member.header_offset - last >= _PIECE_BYTES):
            yield (last := member.header_offset)
    if index_start >= _PIECE_BYTES:
        yield index_start
    yield size
