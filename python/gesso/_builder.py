"""Builds a scene in memory, for `Renderer.add`. This is <gesso/builder.h> with NumPy arrays."""
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._abi import constants, encode, ffi
from ._context import Context, FilePath
from ._values import to_indices, to_positions, to_rows, to_triangles


@dataclasses.dataclass(frozen=True)
class Texture:
    """An input of a material that an image multiplies. The image is a path, or the bytes of a file."""
    image: FilePath | bytes
    factor: ArrayLike = 1
    uv_set: int = 0


@dataclasses.dataclass(frozen=True)
class Light:
    """It shines along its object's -z. The fields are the keys of a profile's `lights.add`."""
    type: Literal["directional", "point", "spot", "rect", "disk"]
    intensity: float = np.pi
    color: Sequence[float] = (1, 1, 1)
    range: float = 0
    size: float = 0
    cone: Sequence[float] = (0, 90)
    dimensions: Sequence[float] = (1, 1)


@dataclasses.dataclass(frozen=True)
class Camera:
    """It looks along its object's -z. With a `height` in metres it is orthographic."""
    fov: float = 30
    height: float | None = None
    clip: Sequence[float] = (0, 0)


@functools.cache
def _context() -> Context:
    return Context()


def _pointer(array: NDArray[Any] | None, kind: str) -> Any:
    return ffi.NULL if array is None else ffi.from_buffer(f"{kind}[]", array)


def _text(text: FilePath) -> Any:
    return ffi.new("char[]", encode(text))


def _attribute(name: str, values: ArrayLike, count: int) -> dict[str, Any]:
    array = np.ascontiguousarray(values, np.float32)
    if array.ndim not in (1, 2) or len(array) != count:
        raise ValueError(f"{name} needs a number or a row for each of {count} vertices, not the shape {array.shape}")
    return {"name": _text(name), "width": array.shape[1] if array.ndim == 2 else 1, "values": _pointer(array, "float")}


def _light(light: Light) -> Any:
    kinds = ["directional", "point", "spot", "rect", "disk"]
    if light.type not in kinds:
        raise ValueError(f"a light's type is one of {', '.join(kinds)}, not {light.type!r}")
    return ffi.new("gesso_light_desc *", {
        "kind": kinds.index(light.type), "color": list(light.color), "intensity": light.intensity,
        "range": light.range, "size": light.size, "cone": list(light.cone), "dimensions": list(light.dimensions)})


def _camera(camera: Camera) -> Any:
    return ffi.new("gesso_camera_desc *", {"fov": camera.fov if camera.height is None else 0,
                                           "height": camera.height or 0, "clip": list(camera.clip)})


class Builder:
    """Each method returns a handle for later calls. Once it has been added to a renderer, it takes no more."""

    def __init__(self) -> None:
        self._context = _context()
        self.handle = ffi.gc(self._context.call("builder_new", self._context.handle),
                             self._context.library.gesso_builder_free)

    @property
    def lock(self) -> AbstractContextManager[Any]:
        """Whoever passes `handle` to the library holds this."""
        return self._context.lock

    def _add(self, kind: str, fields: dict[str, Any]) -> int:
        return int(self._context.call(f"builder_{kind}", self.handle, ffi.new(f"gesso_{kind}_desc *", fields)))

    def _input(self, name: str, value: ArrayLike | Texture) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": _text(name)}
        if isinstance(value, Texture):
            image = value.image
            source = ({"data": ffi.from_buffer(image), "size": len(image)} if isinstance(image, bytes)
                      else {"path": _text(image)})
            fields |= {"image": self._add("image", source), "uv_set": value.uv_set}
            value = value.factor
        return fields | {"value": np.broadcast_to(np.asarray(value, np.float64), 3).tolist()}

    def material(self, name: str, *, alpha_cutoff: float = 0, one_sided: bool = False, unlit: bool = False,
                 **inputs: ArrayLike | Texture) -> int:
        """The inputs are those of a profile's `materials`, such as `base_color` and `roughness`."""
        fields = [self._input(key, value) for key, value in inputs.items()]
        return self._add("material", {"name": _text(name), "inputs": ffi.new("gesso_surface_input[]", [*fields, {}]),
                                      "alpha_cutoff": alpha_cutoff, "one_sided": one_sided, "unlit": unlit})

    def _geometry(self, fields: dict[str, Any], vertices: ArrayLike, widths: ArrayLike | None = None, *,
                  material: int = 0, attributes: Mapping[str, ArrayLike] | None = None,
                  times: ArrayLike | None = None, span: tuple[float, float] = (0, 0)) -> int:
        positions = to_positions(vertices, 2 if times is None else 3)
        count = positions.shape[-2]
        if times is not None:
            seconds = np.ascontiguousarray(times, np.float64)
            if seconds.shape != positions.shape[:1] or not seconds.size:
                raise ValueError(f"there are {len(positions)} sets of vertices, and {seconds.size} times")
            fields |= {"times": _pointer(seconds, "double"), "time_count": len(seconds)}
        if widths is not None:
            fields["widths"] = _pointer(np.broadcast_to(np.asarray(widths, np.float32), count).copy(), "float")
        named = [_attribute(name, values, count) for name, values in (attributes or {}).items()]
        return self._add("geometry", fields | {
            "material": material, "vertex_count": count, "positions": _pointer(positions, "float"),
            "attributes": ffi.new("gesso_attribute[]", [*named, {}]), "begin": span[0], "end": span[1]})

    def mesh(self, vertices: ArrayLike, faces: ArrayLike, *, smooth: bool = False, **options: Any) -> int:
        """Convex polygons. This and the next two also take `material`, `attributes`, `times` and `span`."""
        triangles = to_triangles(faces)
        return self._geometry({"kind": constants.GESSO_TRIANGLES, "elements": _pointer(triangles, "uint32_t"),
                               "element_count": len(triangles), "smooth": smooth}, vertices, **options)

    def curves(self, vertices: ArrayLike, counts: ArrayLike, widths: ArrayLike | None = None, **options: Any) -> int:
        """Polylines, of which each takes so many vertices in turn. With widths they are tubes."""
        sizes = to_indices(counts).ravel()
        return self._geometry({"kind": constants.GESSO_CURVES, "elements": _pointer(sizes, "uint32_t"),
                               "element_count": len(sizes)}, vertices, widths, **options)

    def points(self, vertices: ArrayLike, widths: ArrayLike | None = None, **options: Any) -> int:
        """With widths they are balls."""
        return self._geometry({"kind": constants.GESSO_POINTS}, vertices, widths, **options)

    def object(self, name: str | None, *geometries: int, parent: int = 0, matrix: ArrayLike | None = None,
               times: ArrayLike | None = None, instances: ArrayLike | None = None, light: Light | None = None,
               camera: Camera | None = None) -> int:
        """With `times`, `matrix` has a transform for each. `instances` has one for each copy of the geometries."""
        fields = {"name": _text(name or ""), "parent": parent, "geometry_count": len(geometries),
                  "geometries": ffi.new("uint32_t[]", geometries),
                  "light": _light(light) if light else ffi.NULL, "camera": _camera(camera) if camera else ffi.NULL}
        if matrix is not None:
            rows = to_rows(matrix, 2 if times is None else 3)
            fields["transforms"] = _pointer(rows, "double")
        if times is not None:
            seconds = np.ascontiguousarray(times, np.float64)
            if matrix is None or seconds.shape != rows.shape[:1] or not seconds.size:
                raise ValueError("`times` needs a matrix for each")
            fields |= {"times": _pointer(seconds, "double"), "time_count": len(seconds)}
        if instances is not None:
            copies = to_rows(instances, 3)
            fields |= {"instances": _pointer(copies, "double"), "instance_count": len(copies)}
        return self._add("object", fields)
