"""The table of drw.h, which says what each call does. Shaders and framebuffers go by their names."""
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._abi import constants, decode, encode, ffi
from ._declarations import Framebuffer, Shader, as_variable, index_of
from ._enums import Background, Feature, Format, State, Type
from ._scene import Scene
from ._table import Table, as_structs, copy_array, dtype_of, fields_of


@dataclass(frozen=True)
class Texture:
    id: int
    format: Format | None = None  # Of one that the engine has made.


@dataclass(frozen=True)
class Buffer:
    id: int


@dataclass(frozen=True)
class Batch:
    id: int
    shader: str


@dataclass(frozen=True)
class BatchList:
    id: int
    shader: str


Input = ArrayLike | Texture | Buffer

_SIZES = {Type.FLOAT: 1, Type.VEC2: 2, Type.VEC3: 3, Type.VEC4: 4, Type.COLOR: 3, Type.MAT4: 16,
          Type.INT: 1, Type.BOOL: 1, Type.CHOICE: 1}
_TEXELS = {Format.RGBA16F: (4, "f2"), Format.RG16F: (2, "f2"), Format.R16F: (1, "f2"),
           Format.RGBA32F: (4, "f4"), Format.RG32F: (2, "f4"), Format.R32F: (1, "f4"),
           Format.RGBA32UI: (4, "u4"), Format.RG32UI: (2, "u4"), Format.R32UI: (1, "u4"),
           Format.RGBA8: (4, "u1"), Format.R8: (1, "u1"), Format.DEPTH: (1, "f4")}


OWN_INSTANCE: int = constants.GESSO_OWN_INSTANCE


def _texels(format: Format, pixels: ArrayLike) -> NDArray[Any]:
    channels, kind = _TEXELS[format]
    array = np.atleast_3d(pixels)
    if kind == "u1" and array.dtype.kind in "fb":
        array = np.rint(255 * array.clip(0, 1))
    array = np.ascontiguousarray(array, kind)
    if array.ndim > 4 or array.shape[-1] != channels:
        raise ValueError(f"{format.name} needs an array of height by width by {channels}, not {array.shape}")
    return array


class Frame(Table):
    """One draw callback. Keywords of a draw are its shader's inputs."""

    def __init__(self, drw: Any, handle: Any, scene: Scene, shaders: Sequence[Shader],
                 framebuffers: Sequence[Framebuffer]) -> None:
        super().__init__(drw, handle)
        self.scene, self._shaders, self._framebuffers = scene, shaders, framebuffers

    def _shader(self, name: str) -> int:
        return index_of(name, self._shaders, "shader")

    def _framebuffer(self, name: str) -> int:
        return index_of(name, self._framebuffers, "framebuffer")

    def _input(self, shader: str, name: str, value: Input) -> dict[str, Any]:
        """The host names any mistake that it can see. It can't see how long an array is."""
        entry = {"name": ffi.new("char[]", encode(name))}
        if isinstance(value, (Texture, Buffer)):
            return entry | {"texture" if isinstance(value, Texture) else "buffer": [value.id]}
        variable = as_variable(self._shaders[self._shader(shader)].inputs.get(name, Type.FLOAT))
        if variable.type not in _SIZES:
            raise TypeError(f"input {name!r} of shader {shader!r} takes a handle, from create_texture or the like")
        numbers = np.asarray(value, np.int32 if variable.type in (Type.INT, Type.BOOL, Type.CHOICE) else np.float32)
        if variable.type == Type.MAT4 and numbers.shape[-2:] == (4, 4):
            numbers = numbers.swapaxes(-1, -2)
        size = _SIZES[variable.type] * max(variable.count, 1)
        if numbers.size != size and name in self._shaders[self._shader(shader)].inputs:
            raise ValueError(f"input {name!r} of shader {shader!r} takes {size} numbers, not {numbers.size}")
        return entry | {"type": variable.type, "values": ffi.from_buffer(numbers.ravel())}

    def _draw(self, name: str, shader: str, inputs: Mapping[str, Input], *arguments: object) -> None:
        entries = [self._input(shader, key, value) for key, value in inputs.items()]
        self._call(name, *arguments, ffi.new("gesso_input[]", [*entries, {}]))

    @property
    def info(self) -> SimpleNamespace:
        """The fields of gesso_frame_info, with tuples for its arrays."""
        return fields_of(self._call("info"))

    def param(self, name: str, batch: Batch | None = None) -> float:
        return float(self._call("param", [batch.id if batch else 0], encode(name)))

    def param_vector(self, name: str, batch: Batch | None = None) -> tuple[float, ...]:
        values = ffi.new("float[4]")
        self._call("param_vector", [batch.id if batch else 0], encode(name), values)
        return tuple(values)

    def param_text(self, name: str, batch: Batch | None = None) -> str:
        text = self._call("param_text", [batch.id if batch else 0], encode(name))
        return decode(text) if text else ""

    def param_ramp(self, name: str, position: float, batch: Batch | None = None) -> tuple[float, ...]:
        color = ffi.new("float[3]")
        self._call("param_ramp", [batch.id if batch else 0], encode(name), position, color)
        return tuple(color)

    def create_texture(self, format: Format, pixels: ArrayLike) -> Texture:
        """Height by width by the format's channels. A volume has its depth before those.

        For a format of bytes, floats are from 0 to 1.
        """
        array = _texels(format, pixels)
        desc = {"format": format, "width": array.shape[-2], "height": array.shape[-3], "pixels": ffi.from_buffer(array),
                "depth": array.shape[0] if array.ndim == 4 else 0}
        return Texture(self._call("create_texture", ffi.new("gesso_texture_desc *", desc)).id, format)

    def update_texture(self, texture: Texture, pixels: ArrayLike, left: int = 0, top: int = 0) -> None:
        if texture.format is None:
            raise ValueError("only a texture from create_texture or create_text can be updated")
        array = _texels(texture.format, pixels)
        region = [left, top, array.shape[-2], array.shape[-3]]
        self._call("update_texture", [texture.id], region, ffi.from_buffer(array))

    def create_text(self, text: str, font_size: float) -> tuple[Texture, tuple[int, int]]:
        """The texture, and its width and height."""
        size = ffi.new("uint32_t[2]")
        return Texture(self._call("create_text", encode(text), font_size, size).id, Format.R8), (size[0], size[1])

    def create_buffer(self, values: ArrayLike) -> Buffer:
        """Of rows of four numbers."""
        array = np.ascontiguousarray(values, np.float32).reshape(-1, 4)
        return Buffer(self._call("create_buffer", len(array), ffi.from_buffer("float[]", array)).id)

    def update_buffer(self, buffer: Buffer, values: ArrayLike, first: int = 0) -> None:
        array = np.ascontiguousarray(values, np.float32).reshape(-1, 4)
        self._call("update_buffer", [buffer.id], first, len(array), ffi.from_buffer("float[]", array))

    def free(self, handle: Texture | Buffer) -> None:
        self._call("free_texture" if isinstance(handle, Texture) else "free_buffer", [handle.id])

    def bind(self, framebuffer: str, layer: int = 0) -> contextlib.ExitStack:
        """For a `with` statement, whose end unbinds."""
        self._call("bind_framebuffer", self._framebuffer(framebuffer), layer)
        scope = contextlib.ExitStack()
        scope.callback(self._call, "unbind_framebuffer")
        return scope

    def clear(self) -> None:
        self._call("clear")

    def reduce(self, framebuffer: str) -> None:
        self._call("reduce", self._framebuffer(framebuffer))

    def attachment(self, framebuffer: str, index: int = 0) -> Texture:
        return Texture(self._call("attachment", self._framebuffer(framebuffer), index).id)

    def prepass_depth(self) -> Texture:
        return Texture(self._call("prepass_depth").id)

    def base_texture(self, name: str = "color") -> Texture:
        return Texture(self._call("base_texture", encode(name)).id)

    def base_pixels(self, name: str = "color") -> NDArray[np.float32]:
        """Height by width by 4."""
        info, pixels = self.info, self._call("base_pixels", encode(name))
        if not pixels:
            raise LookupError(f"the base has no pass {name!r}")
        return copy_array(pixels, info.height * info.width, 4, "f4").reshape(-1, info.width, 4)

    def set_view(self, position: ArrayLike, forward: ArrayLike, up: ArrayLike, clip: tuple[float, float], *,
                 fov: float = 0, height: float = 0) -> NDArray[np.float32]:
        """Returns the 4 x 4 matrix from render space to the framebuffer's texture coordinates and depth."""
        columns = np.empty((4, 4), np.float32)
        view = ffi.new("gesso_view *", [*(np.asarray(v).tolist() for v in (position, forward, up)), fov, height, *clip])
        self._call("set_view", view, ffi.from_buffer("float[]", columns))
        return columns.T

    def look_past(self, features: Feature) -> None:
        self._call("look_past", features)

    def create_material_batches(self, shader: str) -> BatchList:
        return BatchList(self._call("create_material_batches", self._shader(shader)).id, shader)

    def create_param_batches(self, shader: str, param: str | None = None) -> BatchList:
        name = encode(param) if param else ffi.NULL
        return BatchList(self._call("create_param_batches", self._shader(shader), name).id, shader)

    def batches(self, batches: BatchList) -> list[Batch]:
        found: list[Batch] = []
        while number := self._call("batch", [batches.id], len(found)).id:
            found.append(Batch(number, batches.shader))
        return found

    def draw_batch(self, batch: Batch, state: State = State.NONE, /, **inputs: Input) -> None:
        self._draw("draw_batch", batch.shader, inputs, [batch.id], state)

    def draw_batch_list(self, batches: BatchList, state: State = State.NONE, /, **inputs: Input) -> None:
        self._draw("draw_batch_list", batches.shader, inputs, [batches.id], state)

    def draw_depth(self) -> None:
        self._call("draw_depth")

    def draw_background(self, flags: Background = Background.NONE) -> None:
        self._call("draw_background", flags)

    def draw_fullscreen(self, shader: str, state: State = State.NONE, /, **inputs: Input) -> None:
        self._draw("draw_fullscreen", shader, inputs, self._shader(shader), state)

    def draw_vertices(self, shader: str, vertex_count: int, copy_count: int = 1, state: State = State.NONE,
                      surface_of: int | None = None, /, **inputs: Input) -> None:
        """With an instance or OWN_INSTANCE as `surface_of`, what it draws is in the depth pass and the mattes."""
        desc = ffi.new("gesso_vertices_desc *", [vertex_count, copy_count, surface_of is not None, surface_of or 0])
        self._draw("draw_vertices", shader, inputs, self._shader(shader), desc, state)

    def add_coverage(self, x: ArrayLike, y: ArrayLike, instance: ArrayLike, weight: ArrayLike, hides: ArrayLike = 0,
                     depth: ArrayLike = 0) -> None:
        """The fields of gesso_coverage, as arrays that broadcast together."""
        columns = np.broadcast_arrays(x, y, instance, weight, hides, depth)
        entries = np.zeros(columns[0].size, dtype_of("gesso_coverage"))
        for name, column in zip(entries.dtype.names, columns):
            entries[name] = column.ravel()
        self._call("add_coverage", as_structs("gesso_coverage", entries), len(entries))

    def dispatch(self, shader: str, groups: tuple[int, int, int], /, **inputs: Input) -> None:
        x, y, z = groups
        self._draw("dispatch", shader, inputs, self._shader(shader), [x, y, z])
