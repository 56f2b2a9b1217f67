"""Takes half a second off wgpu's start.

wgpu names some sixty C types to cffi as it first uses them, and for each of them cffi parses a declaration of every
type in the header again. It needs only those that the name mentions.
"""

import copy
import re
from typing import Any

from wgpu.backends.wgpu_native import ffi


def shorten_type_lookups() -> None:
    parser = ffi._parser

    def parse(source: str) -> Any:
        brief = copy.copy(parser)
        mentioned = {f"typedef {word}" for word in re.findall(r"\w+", source)}
        brief._declarations = dict.fromkeys(mentioned & parser._declarations.keys())
        return type(parser)._parse(brief, source)

    parser._parse = parse
