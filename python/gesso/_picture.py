"""A rendered frame."""
import difflib
import functools
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._abi import decode, encode, ffi, library


def matte_id(name: str) -> int:
    """The bits of the float that stands for a name in a Cryptomatte."""
    return int(library().gesso_matte_id(encode(name)))


def take_json(pointer: Any) -> Any:
    return json.loads(decode(ffi.gc(pointer, library().gesso_free)))


class Picture:
    """Each array is a new copy, top row first. `picture["depth"]` is a pass."""

    def __init__(self, handle: Any) -> None:
        region = ffi.new("int32_t[4]")
        library().gesso_picture_region(handle, region)
        self._handle = ffi.gc(handle, library().gesso_picture_free)
        self.corner: tuple[int, int] = (region[0], region[1])
        self.shape: tuple[int, int] = (region[3], region[2])

    @functools.cached_property
    def _manifests(self) -> dict[str, dict[str, str] | None]:
        passes = take_json(library().gesso_picture_json(self._handle))
        return {each["name"]: each.get("manifest") for each in passes}

    def _manifest(self, layer: str) -> dict[str, str]:
        manifest = self._manifests.get(f"crypto_{layer}")
        if manifest is None:
            raise KeyError(f"crypto_{layer} is not among render.passes")
        return manifest

    @property
    def passes(self) -> list[str]:
        return ["color", *self._manifests]

    @property
    def color(self) -> NDArray[np.float32]:
        """Linear, premultiplied RGBA."""
        return self["color"]

    def __iter__(self) -> Iterator[str]:
        return iter(self.passes)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        """Height by width by channels, or height by width if the pass has one."""
        channels = library().gesso_picture_read(self._handle, encode(name), ffi.NULL)
        if not channels:
            raise KeyError(f"{name} is not among render.passes; the picture has {', '.join(self.passes)}")
        pixels = np.empty(self.shape if channels == 1 else (*self.shape, channels), np.float32)
        library().gesso_picture_read(self._handle, encode(name), ffi.from_buffer("float[]", pixels))
        return pixels

    def ids(self, layer: str = "object") -> dict[str, int]:
        """The names of the layer "object", "material" or "asset", with their ids."""
        return {name: int(digits, 16) for name, digits in self._manifest(layer).items()}

    def _advice(self, name: str, layer: str) -> str:
        """What to try for a name that a layer lacks, as the end of a sentence."""
        for other in "object", "material", "asset":
            if name in (self._manifests.get(f"crypto_{other}") or {}):
                return f'; try layer="{other}"'
        manifest = self._manifest(layer)
        if any(each.startswith(f"{name}/") for each in manifest):
            return '; for a whole part, add crypto_asset to render.passes and use layer="asset"'
        nearest = difflib.get_close_matches(name, manifest, 1)
        return f"; the nearest is {nearest[0]!r}" if nearest else ""

    def matte(self, *names: str, layer: str = "object") -> NDArray[np.float32]:
        """How much of each pixel these names cover together."""
        manifest = self._manifest(layer)
        for name in names:
            if name not in manifest:
                raise KeyError(f"no {layer} is called {name!r}{self._advice(name, layer)}")
        ids = [int(manifest[name], 16) for name in names]
        pixels = np.empty(self.shape, np.float32)
        library().gesso_picture_matte(self._handle, encode(f"crypto_{layer}"), ids, len(ids),
                                      ffi.from_buffer("float[]", pixels))
        return pixels

    def id_map(self, layer: str = "object") -> NDArray[np.uint32]:
        """The id that covers most of each pixel, or 0 where there is none."""
        self._manifest(layer)
        return self[f"crypto_{layer}"][:, :, 0].view(np.uint32).copy()
