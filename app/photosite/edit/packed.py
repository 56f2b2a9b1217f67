"""Data that travels with an edit, as text that XMP can hold."""

import base64
import zlib

LARGEST_BYTES = 16 * 2**20


def pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def unpack(text: str) -> bytes:
    """Raises ValueError if it is damaged."""
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(base64.b64decode(text), LARGEST_BYTES)
    except zlib.error as error:
        raise ValueError(error) from error
    if not stream.eof:
        raise ValueError("it is cut short, or too large")
    return data
