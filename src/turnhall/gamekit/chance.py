"""Random choices that anyone can repeat from a key, in any language."""

import hashlib


def choose(key: bytes, purpose: str, index: int, count: int) -> int:
    """Return the `index`th choice among `count`, from 0.

    It is SHA-256(key + "purpose:index"), read as a big-endian number, modulo `count`.
    """
    digest = hashlib.sha256(key + f"{purpose}:{index}".encode()).digest()
    return int.from_bytes(digest) % count
