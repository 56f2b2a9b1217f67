"""Takes half a second off wgpu's start.

wgpu has cffi parse its C header on every start, and again for each type that it names. cffi can compile the header
instead, into a few tables that load at once. They are kept in the cache's folder.
"""

import contextlib
import hashlib
import importlib
import io
import threading
from typing import Any

import cffi
from cffi import recompiler

from photosite import folders
from photosite.store.atomic import write_atomically

_PARSING_FFI = cffi.FFI
_loading = threading.Lock()


def load_wgpu() -> None:
    with _loading:
        cffi.FFI = _CompiledFfi
        try:
            importlib.import_module("wgpu.backends.wgpu_native")
        finally:
            cffi.FFI = _PARSING_FFI


def compiled(header: str) -> Any:
    name = hashlib.sha256(f"{cffi.__version__} {header}".encode()).hexdigest()[:16]
    file = folders.user_cache() / "bindings" / f"{name}.py"
    with contextlib.suppress(OSError, SyntaxError, ValueError, KeyError):
        return _ffi_of(file.read_bytes())
    parser, source = _PARSING_FFI(), io.StringIO()
    parser.cdef(header)
    recompiler.make_py_source(parser, "wgpu_bindings", source)  # `emit_python_code` would print.
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, source.getvalue().encode())
    return _ffi_of(source.getvalue().encode())


def _ffi_of(source: bytes) -> Any:
    names: dict[str, Any] = {}
    exec(source, names)
    return names["ffi"]


class _CompiledFfi:
    def cdef(self, header: str) -> None:
        ffi = compiled(header)
        vars(self).update({name: getattr(ffi, name) for name in dir(ffi) if not name.startswith("_")})

    def set_source(self, *_: object) -> None:
        pass
