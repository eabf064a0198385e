"""A short stand-in for some text. Ids and stored records hold these, so it can never change."""

import hashlib


def digest(*parts: str, size: int = 16) -> str:
    joined = "\x1f".join(parts).encode(errors="replace")
    return hashlib.blake2b(joined, digest_size=size).hexdigest()
