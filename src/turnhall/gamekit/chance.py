"""Random choices that anyone can repeat from a key, in any language."""


def choose(key: bytes, purpose: str, index: int, count: int) -> int:
    """Return the `index`th choice among `count`, from 0.

    It is SHA-256(key + "purpose:index"), read as a big-endian number, modulo `count`.
    """
    # Loading OpenSSL would slow the start of every bot, and most never draw.
    import hashlib

    digest = hashlib.sha256(key + f"{purpose}:{index}".encode()).digest()
    return int.from_bytes(digest) % count
