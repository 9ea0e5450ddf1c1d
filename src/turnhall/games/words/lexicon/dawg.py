"""A lexicon as a flat directed acyclic word graph, which a process maps instead of parsing.

The file is a header, the alphabet in UTF-32, then the edges, in this machine's byte order. An edge
is three 32-bit numbers, and is named by the place of its first:

    letter << 2 | ENDS_WORD | LAST_CHILD      the letter is its place in the alphabet
    the first of its children                 they lie side by side, in the alphabet's order
    a bit, min(letter, 31), for each child    so the bits below a child's count those before it

Edge 0 spells nothing; its children begin the words. The alphabet has the commonest letters first,
so that those which share the last bit are seldom met.
"""

import mmap
import struct
import zlib
from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_LAST_CHILD, _ENDS_WORD = 1, 2
_SHARED_BIT = 31
EDITION = 2
"""Part of the file's name too, so that two releases can share a cache."""
_FORMAT = 0x54484400 + EDITION
# The format (which also tells the byte order), the body's CRC-32, letters, the lexicon's hash.
_HEADER = struct.Struct("=III32s")

# An edge while building: its three numbers, without LAST_CHILD.
_Edge = tuple[int, int, int]


class Dawg(NamedTuple):
    alphabet: str
    edges: memoryview
    content: bytes | mmap.mmap
    """The whole file."""


def build_dawg(words: Sequence[str], lexicon_hash: str) -> bytes:
    """Compile sorted words, merging equal endings as they are finished (Daciuk et al., 2000)."""
    text = "".join(words)
    alphabet = "".join(sorted(set(text), key=lambda letter: (-text.count(letter), letter)))
    heads = {letter: code << 2 for code, letter in enumerate(alphabet)}
    edges = array("I", (0, 0, 0))
    stored: dict[tuple[_Edge, ...], tuple[int, int]] = {(): (0, 0)}
    # For each letter of the latest word: its head, and the children finished so far.
    path: list[tuple[int, list[_Edge]]] = [(0, [])]

    def store(children: tuple[_Edge, ...]) -> tuple[int, int]:
        if children not in stored:
            stored[children] = len(edges), _mask(children)
            for child in sorted(children):
                edges.extend(child)
            edges[-3] |= _LAST_CHILD
        return stored[children]

    def finish(depth: int) -> None:
        while len(path) > depth + 1:
            head, children = path.pop()
            path[-1][1].append((head, *store(tuple(children))))

    latest = ""
    for word in words:
        shared = 0
        while shared < len(latest) and word[shared : shared + 1] == latest[shared]:
            shared += 1
        finish(shared)
        path += [(heads[letter], []) for letter in word[shared:]]
        path[-1] = (path[-1][0] | _ENDS_WORD, path[-1][1])
        latest = word
    finish(0)
    edges[1], edges[2] = store(tuple(path[0][1]))
    body = alphabet.encode("utf-32-le") + edges.tobytes()
    header = _HEADER.pack(_FORMAT, zlib.crc32(body), len(alphabet), bytes.fromhex(lexicon_hash))
    return header + body


def _mask(children: Iterable[_Edge]) -> int:
    mask = 0
    for head, _, _ in children:
        mask |= 1 << min(head >> 2, _SHARED_BIT)
    return mask


def read_dawg(content: bytes | mmap.mmap, lexicon_hash: str) -> Dawg:
    """Raises `ValueError` unless this is that lexicon's graph, whole."""
    if len(content) < _HEADER.size:
        raise ValueError("the file is cut short")
    version, checksum, letters, digest = _HEADER.unpack_from(content)
    body = memoryview(content)[_HEADER.size :]
    if (version, checksum, digest.hex()) != (_FORMAT, zlib.crc32(body), lexicon_hash):
        raise ValueError("the file is damaged, or holds something else")
    alphabet, edges = body[: 4 * letters], body[4 * letters :]
    if not edges or len(edges) % 12:
        raise ValueError("the file doesn't hold whole edges")
    return Dawg(str(alphabet, "utf-32-le"), edges.cast("I"), content)


def map_dawg(path: Path, lexicon_hash: str) -> Dawg | None:
    """Map the file, unless it is missing or damaged."""
    try:
        with path.open("rb") as file:
            return read_dawg(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), lexicon_hash)
    except (OSError, ValueError):
        return None
