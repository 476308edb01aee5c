"""The C declarations, read from the public headers so that the two can't drift apart."""
import functools
import os
import re
from pathlib import Path
from typing import Any

import cffi

_text = "".join((Path(__file__).parent / "include" / f"{name}.h").read_text()
                for name in ("base", "embed", "engine", "drw", "gesso", "scene", "film", "builder"))
_text = re.sub(r"(?ms)^#ifdef __cplusplus.*?^#else", "", _text)
_text = re.sub(r"(?m)^#(?!define \w+ \d+$)(.*\\\n)*.*|^GESSO_EXPORT", "", _text)

ffi: Any = cffi.FFI()
ffi.cdef(_text)
constants: Any = ffi.dlopen(None)


@functools.cache
def library() -> Any:
    """An engine never calls this: it has the host's tables."""
    try:
        return ffi.dlopen(os.environ.get("GESSO_LIBRARY", "libgesso.so.1"))
    except OSError as error:
        raise OSError(f"Install Gesso, or set GESSO_LIBRARY to the path of libgesso.so.1: {error}") from None


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a null character")
    return encoded


def decode(pointer: Any) -> str:
    return str(ffi.string(pointer).decode(errors="surrogateescape"))
