"""The table of film.h, for all pixels at once. Arrays are height by width, or broadcast to that."""
import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._abi import ffi
from ._scene import HIT
from ._table import Table, as_structs, dtype_of


class Film(Table):
    """Where `view_draw` delivers its pixels."""

    def __init__(self, table: Any, handle: Any, shape: tuple[int, int], pass_count: int) -> None:
        super().__init__(table, handle)
        self._shape, self._pass_count = shape, pass_count

    def _spread(self, values: ArrayLike, dtype: Any, *more: int) -> NDArray[Any]:
        return np.ascontiguousarray(np.broadcast_to(np.asarray(values, dtype), (*self._shape, *more)))

    def _pixels(self) -> "enumerate[tuple[int, int]]":
        return enumerate(itertools.product(range(self._shape[0]), range(self._shape[1])))

    def rays(self, choices: ArrayLike = 0.5) -> NDArray[Any]:
        """With the fields of gesso_ray. A choice is five numbers: two for the filter, two for the lens, and time."""
        rays = np.zeros(self._shape, dtype_of("gesso_ray"))
        given, found = as_structs("gesso_ray_choice", self._spread(choices, "f4", 5)), as_structs("gesso_ray", rays)
        find = self._function("ray")
        for i, (y, x) in self._pixels():
            find(x, y, given + i, found + i)
        return rays

    def background(self, directions: ArrayLike) -> NDArray[np.float32]:
        colors = np.zeros((*self._shape, 4), np.float32)
        given, found = as_structs("float", self._spread(directions, "f4", 3)), as_structs("float", colors)
        find = self._function("background")
        for i, (y, _) in self._pixels():
            find(y, given + 3 * i, found + 4 * i)
        return colors

    def add(self, colors: ArrayLike, weights: ArrayLike = 1, passes: ArrayLike = 0) -> None:
        """Premultiplied RGBA, and four numbers for each declared pass, all times their weights."""
        sums = as_structs("float", self._spread(passes, "f4", self._pass_count, 4))
        samples = ffi.new("gesso_samples *")
        all_weights, all_colors = self._spread(weights, "f4").flat, self._spread(colors, "f4", 4).reshape(-1, 4)
        add = self._function("add")
        for (i, (y, x)), weight, color in zip(self._pixels(), all_weights, all_colors):
            samples[0] = (weight, color.tolist(), sums + 4 * self._pass_count * i)
            add(x, y, samples)

    def add_mattes(self, instances: ArrayLike, weights: ArrayLike) -> None:
        all_instances, all_weights = self._spread(instances, "u4"), self._spread(weights, "f4")
        add = self._function("add_matte")
        for y, x in np.argwhere(all_weights != 0).tolist():
            add(x, y, all_instances[y, x], all_weights[y, x])

    def set_surfaces(self, depths: ArrayLike, hits: NDArray[Any] | None = None) -> None:
        """A pixel whose depth is not finite has no surface. `hits` is an array of HIT."""
        all_depths = self._spread(depths, "f4")
        given = None if hits is None else as_structs("gesso_hit", self._spread(hits, HIT))
        set_surface = self._function("set_surface")
        for y, x in np.argwhere(np.isfinite(all_depths)).tolist():
            set_surface(x, y, all_depths[y, x], ffi.NULL if given is None else given + y * self._shape[1] + x)

    def is_cancelled(self) -> bool:
        return bool(self._call("is_cancelled"))

    def show(self, samples: int) -> None:
        self._call("show", samples)
