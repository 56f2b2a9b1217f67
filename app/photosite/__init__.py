"""Photosite: a raw editor that demosaics and denoises in one learned step."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from photosite.errors import PhotositeError

if TYPE_CHECKING:
    from photosite.api import camera_rgb, picture

__all__ = ["PhotositeError", "camera_rgb", "picture"]
__version__ = "0.6.1"


def __getattr__(name: str) -> Any:
    """The calls load on first use, so that the command line starts without them."""
    if name not in __all__:
        raise AttributeError(f"module 'photosite' has no attribute {name!r}")
    return getattr(import_module("photosite.api"), name)
