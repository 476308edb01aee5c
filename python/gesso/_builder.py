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
from ._picture import take_json
from ._values import to_color, to_indices, to_numbers, to_pair, to_positions, to_rows, to_triangles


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
    color: Sequence[float] | str = (1, 1, 1)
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


@dataclasses.dataclass(frozen=True)
class Handle:
    """Stands for a material, a geometry or an object in later calls to the builder that made it."""
    kind: str
    number: int
    builder: "Builder" = dataclasses.field(repr=False)


@functools.cache
def _context() -> Context:
    return Context()


@functools.cache
def _number_inputs() -> frozenset[str]:
    """The names of a material's inputs that are one number, and no colour."""
    keys = take_json(_context().call("profile_keys_json", _context().handle))
    return frozenset(key["name"] for key in keys["rule_keys"] if key["type"] == "number")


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
        "kind": kinds.index(light.type), "color": list(to_color("color", light.color)), "intensity": light.intensity,
        "range": light.range, "size": light.size, "cone": to_pair("cone", light.cone),
        "dimensions": to_pair("dimensions", light.dimensions)})


def _camera(camera: Camera) -> Any:
    return ffi.new("gesso_camera_desc *", {"fov": camera.fov if camera.height is None else 0,
                                           "height": camera.height or 0, "clip": to_pair("clip", camera.clip)})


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

    def _add(self, kind: str, fields: dict[str, Any]) -> Handle:
        number = self._context.call(f"builder_{kind}", self.handle, ffi.new(f"gesso_{kind}_desc *", fields))
        return Handle(kind, number, self)

    def _number(self, argument: str, handle: Handle, kind: str) -> int:
        """The library's number for a handle, which must be this builder's and of this kind."""
        if not isinstance(handle, Handle) or handle.kind != kind:
            raise TypeError(f"{argument} needs the handle that the builder returned for the {kind}, not {handle!r}")
        if handle.builder is not self:
            raise ValueError(f"{argument} is a handle of another builder")
        return handle.number

    def _input(self, name: str, value: ArrayLike | Texture) -> dict[str, Any]:
        fields: dict[str, Any] = {"name": _text(name)}
        if isinstance(value, Texture):
            image = value.image
            source = ({"data": ffi.from_buffer(image), "size": len(image)} if isinstance(image, bytes)
                      else {"path": _text(image)})
            fields |= {"image": self._add("image", source).number, "uv_set": value.uv_set}
            value = value.factor
        numbers = to_numbers(name, value, 1, "one number") if name in _number_inputs() else to_color(name, value)
        return fields | {"value": list(numbers)}

    def material(self, name: str, *, alpha_cutoff: float = 0, one_sided: bool = False, unlit: bool = False,
                 **inputs: ArrayLike | Texture) -> Handle:
        """The inputs are those of a profile's `materials`, such as `base_color` and `roughness`."""
        fields = [self._input(key, value) for key, value in inputs.items()]
        return self._add("material", {"name": _text(name), "inputs": ffi.new("gesso_surface_input[]", [*fields, {}]),
                                      "alpha_cutoff": alpha_cutoff, "one_sided": one_sided, "unlit": unlit})

    def _geometry(self, fields: dict[str, Any], vertices: ArrayLike, widths: ArrayLike | None = None, *,
                  material: Handle | None = None, attributes: Mapping[str, ArrayLike] | None = None,
                  times: ArrayLike | None = None, span: tuple[float, float] = (0, 0)) -> Handle:
        positions = to_positions(vertices, 2 if times is None else 3)
        count = positions.shape[-2]
        if times is not None:
            seconds = np.ascontiguousarray(times, np.float64)
            if seconds.shape != positions.shape[:1] or not seconds.size:
                raise ValueError(f"there are {len(positions)} sets of vertices, and {seconds.size} times")
            fields |= {"times": _pointer(seconds, "double"), "time_count": len(seconds)}
        if widths is not None:
            diameters = to_numbers("widths", widths, count, f"one number, or one for each of {count} vertices")
            fields["widths"] = _pointer(diameters.astype(np.float32), "float")
        if material is not None:
            fields["material"] = self._number("material", material, "material")
        begin, end = to_pair("span", span)
        named = [_attribute(name, values, count) for name, values in (attributes or {}).items()]
        return self._add("geometry", fields | {
            "vertex_count": count, "positions": _pointer(positions, "float"),
            "attributes": ffi.new("gesso_attribute[]", [*named, {}]), "begin": begin, "end": end})

    def mesh(self, vertices: ArrayLike, faces: ArrayLike, *, smooth: bool = False, **options: Any) -> Handle:
        """Convex polygons. This and the next two also take `material`, `attributes`, `times` and `span`."""
        triangles = to_triangles(faces)
        return self._geometry({"kind": constants.GESSO_TRIANGLES, "elements": _pointer(triangles, "uint32_t"),
                               "element_count": len(triangles), "smooth": smooth}, vertices, **options)

    def curves(self, vertices: ArrayLike, counts: ArrayLike, widths: ArrayLike | None = None, **options: Any) -> Handle:
        """Polylines, of which each takes so many vertices in turn. With widths they are tubes."""
        sizes = to_indices(counts).ravel()
        return self._geometry({"kind": constants.GESSO_CURVES, "elements": _pointer(sizes, "uint32_t"),
                               "element_count": len(sizes)}, vertices, widths, **options)

    def points(self, vertices: ArrayLike, widths: ArrayLike | None = None, **options: Any) -> Handle:
        """With widths they are balls."""
        return self._geometry({"kind": constants.GESSO_POINTS}, vertices, widths, **options)

    def object(self, name: str | None, *geometries: Handle, parent: Handle | None = None,
               matrix: ArrayLike | None = None, times: ArrayLike | None = None, instances: ArrayLike | None = None,
               light: Light | None = None, camera: Camera | None = None) -> Handle:
        """With `times`, `matrix` has a transform for each. `instances` has one for each copy of the geometries."""
        numbers = [self._number("a geometry", geometry, "geometry") for geometry in geometries]
        fields = {"name": _text(name or ""), "geometries": ffi.new("uint32_t[]", numbers),
                  "geometry_count": len(numbers),
                  "light": _light(light) if light else ffi.NULL, "camera": _camera(camera) if camera else ffi.NULL}
        if parent is not None:
            fields["parent"] = self._number("parent", parent, "object")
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
