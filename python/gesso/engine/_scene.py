"""The table of scene.h, which says what each field means. All that it returns is a copy."""
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._abi import constants, encode, ffi
from ._table import Table, as_structs, copy_array, dtype_of, fields_of

HIT = dtype_of("gesso_hit")


class Scene(Table):
    """What is in the frame, for an engine that has Flag.SCENE."""

    def _get(self, name: str, *numbers: int) -> SimpleNamespace:
        struct = ffi.new(f"gesso_{name} *")
        if not self._call(name, *numbers, struct):
            raise LookupError(f"the scene has no {name} {numbers}, or the engine lacks Flag.SCENE")
        return fields_of(struct)

    @property
    def info(self) -> SimpleNamespace:
        return fields_of(self._call("info"))

    def world(self) -> SimpleNamespace:
        world = self._get("world")
        world.pixels = copy_array(world.pixels, world.height * world.width, 3, "f4").reshape(-1, world.width, 3)
        return world

    def bounds(self) -> NDArray[np.float64]:
        corners = np.zeros((2, 3))
        self._call("bounds", ffi.from_buffer("double[][3]", corners))
        return corners

    def lights(self) -> list[SimpleNamespace]:
        return [self._get("light", index) for index in range(self.info.light_count)]

    def instances(self) -> list[SimpleNamespace]:
        return [self._get("instance", index) for index in range(self.info.instance_count)]

    def mesh(self, index: int) -> SimpleNamespace:
        """Its `vertices` and `triangles` are arrays of three columns."""
        mesh = self._get("mesh", index)
        mesh.vertices = copy_array(mesh.vertices, mesh.vertex_count, 3, "f4", stride=16)
        mesh.triangles = copy_array(mesh.triangles, mesh.triangle_count, 3, "u4")
        return mesh

    def step(self, instance: int, index: int) -> SimpleNamespace:
        step = self._get("step", instance, index)
        count = self._get("mesh", self._get("instance", instance).mesh).vertex_count
        step.vertices = copy_array(step.vertices, count, 3, "f4", stride=16)
        return step

    def attribute(self, instance: int, name: str) -> NDArray[np.float32] | None:
        """A row for each vertex of the file, or None if the instance has no such attribute."""
        values = ffi.new("gesso_values *")
        if not self._call("attribute", instance, encode(name), values):
            return None
        return copy_array(values.data, values.count, values.width, "f4", values.stride)

    def vertex_numbers(self, mesh: int) -> NDArray[np.uint32]:
        numbers = np.zeros(self._get("mesh", mesh).vertex_count, np.uint32)
        self._call("vertex_numbers", mesh, ffi.from_buffer("uint32_t[]", numbers))
        return numbers

    def param(self, name: str, instance: int) -> float:
        return float(self._call("param", instance, encode(name)))

    def points(self, hits: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The points and the materials at an array of HIT, as arrays with the fields of their structs."""
        hits = np.ascontiguousarray(hits, HIT)
        points, materials = (np.zeros(hits.shape, dtype_of(struct)) for struct in ("gesso_point", "gesso_material"))
        if not self._call("points", as_structs("gesso_hit", hits), hits.size, constants.GESSO_WHOLE_MATERIAL,
                          as_structs("gesso_point", points), as_structs("gesso_material", materials)):
            raise LookupError("a hit's instance or triangle does not exist")
        return points, materials
