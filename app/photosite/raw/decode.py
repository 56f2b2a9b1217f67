"""Reads a raw file with the decoder that suits it."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from photosite.errors import PhotositeError
from photosite.raw import dng, libraw, makers
from photosite.raw.capture import Capture, Decoded
from photosite.raw.exif import read_metadata
from photosite.raw.exif_tags import ExifTags

LARGEST_FILE_BYTES = 3 * 2**30
OTHER_FORMATS = {b"\xff\xd8\xff": "JPEG", b"\x89PNG": "PNG", b"%PDF": "PDF", b"PK\3\4": "ZIP archive"}


def decode(path: Path) -> Decoded:
    size = path.stat().st_size
    if size == 0:
        raise PhotositeError("the file is empty")
    if size > LARGEST_FILE_BYTES:
        raise PhotositeError("the file is larger than the limit of 3 GB")
    data = path.read_bytes()
    for signature, name in OTHER_FORMATS.items():
        if data.startswith(signature):
            raise PhotositeError(f"it is a {name}, not a raw file")
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, data)
        tags = ExifTags(data)
        metadata = read_metadata(tags)
        capture = _read_dng(data) if dng.is_dng(data) else makers.read(data, tags, metadata)
        missing = {name: value for name, value in vars(capture.shot).items() if not getattr(metadata, name)}
        return Decoded(capture, replace(metadata, **missing), digest.result().hexdigest())


def _read_dng(data: bytes) -> Capture:
    try:
        return dng.read(data)
    except PhotositeError, MemoryError:
        raise
    except Exception as damage:
        # LibRaw knows the rare DNGs too: four-colour filters, and cameras' quirks in lossless JPEG.
        try:
            return libraw.read(data)
        except PhotositeError:
            raise PhotositeError(f"it is a damaged or unsupported DNG ({damage})") from damage
