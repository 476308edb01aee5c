"""Calls the host's tables, and gives their structs to Python."""
import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._abi import ffi


class Table:
    """One of the host's tables of functions, during one draw callback."""

    def __init__(self, table: Any, handle: Any) -> None:
        self._table, self._handle = table, handle

    def _function(self, name: str) -> Any:
        if self._handle is None:
            raise RuntimeError("a frame lasts only until its callback returns")
        return functools.partial(getattr(self._table, name), self._handle)

    def _call(self, name: str, *arguments: object) -> Any:
        return self._function(name)(*arguments)


def _copy(value: Any) -> Any:
    return tuple(map(_copy, value)) if isinstance(value, ffi.CData) and ffi.typeof(value).kind == "array" else value


def fields_of(struct: Any) -> SimpleNamespace:
    """A copy of a struct, with tuples for its arrays."""
    return SimpleNamespace(**{name: _copy(getattr(struct, name)) for name in dir(struct)})


_NUMBERS = {"float": "f4", "double": "f8", "uint32_t": "u4", "_Bool": "?"}


def _dtype(kind: Any) -> Any:
    if kind.kind == "array":
        return np.dtype((_dtype(kind.item), (kind.length,)))
    if kind.kind == "struct":
        return np.dtype({"names": [name for name, _ in kind.fields], "itemsize": ffi.sizeof(kind),
                         "formats": [_dtype(field.type) for _, field in kind.fields],
                         "offsets": [field.offset for _, field in kind.fields]})
    return np.dtype(_NUMBERS[kind.cname])


def dtype_of(struct: str) -> Any:
    """The NumPy type that has a struct's fields and layout."""
    return _dtype(ffi.typeof(struct))


def as_structs(struct: str, array: NDArray[Any]) -> Any:
    return ffi.from_buffer(f"{struct}[]", array.reshape(-1).view(np.uint8))


def copy_array(pointer: Any, rows: int, columns: int, dtype: str, stride: int = 0) -> NDArray[Any]:
    """Rows of four-byte numbers, which lie `stride` bytes apart or else side by side."""
    stride = stride or 4 * columns
    memory = ffi.buffer(ffi.cast("char *", pointer), (rows - 1) * stride + 4 * columns) if rows else b""
    return np.ndarray((rows, columns), dtype, memory, strides=(stride, 4)).copy()
