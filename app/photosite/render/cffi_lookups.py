"""Takes half a second off wgpu's start.

wgpu names some sixty C types to cffi as it first uses them, and for each of them cffi parses a declaration of every
type in the header again. It needs only those that the name mentions.
"""

import copy
import logging
import re
from functools import cache
from typing import Any

from wgpu.backends.wgpu_native import ffi


@cache
def shorten_type_lookups() -> None:
    """This rests on private names of cffi. If they have changed, it does nothing, and the start is only slower."""

    def parse(source: str) -> Any:
        brief = copy.copy(parser)
        mentioned = {f"typedef {word}" for word in re.findall(r"\w+", source)}
        brief._declarations = dict.fromkeys(mentioned & parser._declarations.keys())
        return type(parser)._parse(brief, source)

    try:
        parser = ffi._parser
        parse("void probe(WGPUDevice);")
    except Exception:
        logging.getLogger(__name__).exception("cffi's parser has changed")
    else:
        parser._parse = parse
