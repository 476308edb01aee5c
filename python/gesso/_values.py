"""Python values as a profile writes them, and as the C functions take them."""
import json
import os
import re
import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _plain(value: object) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a profile can't hold a {type(value).__name__}")


def to_yaml(value: object) -> str:
    """JSON is YAML, but for its escapes of characters beyond 16 bits."""
    return json.dumps(value, default=_plain, ensure_ascii=False)


def to_numbers(name: str, value: object, count: int, what: str) -> NDArray[np.float64]:
    """Takes `count` numbers, or one that stands for them all. `name` and `what` are for the message."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} needs {what}") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} needs {what}, not {reprlib.repr(value)}")
    if array.shape not in ((), (1,), (count,)):
        raise ValueError(f"{name} needs {what}, not the shape {array.shape}")
    return np.full(count, array, np.float64)


def to_color(name: str, value: object) -> NDArray[np.float64]:
    """Linear Rec. 709. As in a profile, "#rrggbb" is sRGB, whose curve is that of IEC 61966-2-1."""
    if isinstance(value, str) and re.fullmatch("#[0-9a-fA-F]{6}", value):
        encoded = np.array(list(bytes.fromhex(value[1:]))) / 255
        return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return to_numbers(name, value, 3, 'a grey, 3 linear numbers or "#rrggbb"')


def to_pair(name: str, value: object) -> list[float]:
    if np.shape(np.asarray(value, object)) != (2,):
        raise ValueError(f"{name} needs 2 numbers, not {reprlib.repr(value)}")
    return list(to_numbers(name, value, 2, "2 numbers"))


def to_rows(matrices: ArrayLike, dimensions: int = 2) -> NDArray[np.float64]:
    """The top three rows of a transform or, with 3 dimensions, of each in a list."""
    array = np.asarray(matrices, np.float64)
    if array.ndim != dimensions or array.shape[-2:] not in ((3, 4), (4, 4)):
        raise ValueError("a transform has 3 or 4 rows of 4 numbers")
    if not np.allclose(array[..., 3:, :], [0, 0, 0, 1]):
        raise ValueError("a transform's last row is 0 0 0 1, and its last column the position")
    return np.ascontiguousarray(array[..., :3, :])


def to_positions(vertices: ArrayLike, dimensions: int = 2) -> NDArray[np.float32]:
    array = np.ascontiguousarray(vertices, np.float32)
    if array.ndim != dimensions or array.shape[-1] != 3:
        raise ValueError(f"vertices need the shape ({'times, ' * (dimensions - 2)}count, 3), not {array.shape}")
    return array


def to_indices(values: ArrayLike) -> NDArray[np.uint32]:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() > np.iinfo(np.uint32).max):
        raise ValueError("indices and counts are whole numbers, and not negative")
    return np.ascontiguousarray(array, np.uint32)


def to_triangles(faces: Any) -> NDArray[np.uint32]:
    """Splits convex polygons, which may have different numbers of corners, into fans."""
    if not isinstance(faces, np.ndarray) and len({np.size(face) for face in faces}) > 1:
        return np.concatenate([to_triangles([face]) for face in faces])
    array = to_indices(faces)
    if array.ndim == 1 and array.size % 3 == 0:
        array = array.reshape(-1, 3)
    if array.ndim != 2 or array.shape[1] < 3:
        raise ValueError(f"faces need the shape (count, corners) with 3 corners or more, not {array.shape}")
    fan = [[0, corner, corner + 1] for corner in range(1, array.shape[1] - 1)]
    return np.ascontiguousarray(array[:, fan].reshape(-1, 3))
