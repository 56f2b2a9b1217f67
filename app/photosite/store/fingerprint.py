"""Knows a photo by its content, without reading all of it."""

import hashlib
import os
from pathlib import Path

# The start holds the time and the camera's serial number; the others hold noise.
SAMPLED_BYTES = 16384


def fingerprint(raw: Path) -> str:
    with raw.open("rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.sha256(str(size).encode())
        for start in (0, SAMPLED_BYTES, size // 2, max(0, size - SAMPLED_BYTES)):
            file.seek(start)
            digest.update(file.read(SAMPLED_BYTES))
    return digest.hexdigest()[:24]


def fingerprint_if_there(raw: Path) -> str:
    try:
        return fingerprint(raw)
    except OSError:
        return ""
