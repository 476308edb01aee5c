"""A rendered frame."""
import difflib
import functools
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._abi import decode, encode, ffi, library
from ._context import Error, FilePath


def matte_id(name: str) -> int:
    """The bits of the float that stands for a name in a Cryptomatte."""
    return int(library().gesso_matte_id(encode(name)))


def take_json(pointer: Any) -> Any:
    return json.loads(decode(ffi.gc(pointer, library().gesso_free)))


def _raise_failure(reason: Any) -> None:
    if reason:
        raise Error(decode(ffi.gc(reason, library().gesso_free)))


def _box_around(mask: NDArray[np.bool_]) -> tuple[int, int, int, int] | None:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    if len(rows) == 0:
        return None
    return int(columns[0]), int(rows[0]), int(columns[-1] - columns[0] + 1), int(rows[-1] - rows[0] + 1)


class Annotation(NamedTuple):
    """One object or asset of a picture."""
    name: str
    id: int  # Its pixels have this in `id_map`.
    box: tuple[int, int, int, int] | None  # x, y, width and height of what is seen. None if nothing is.
    area: float  # In pixels, of what is seen.
    visible_fraction: float  # That over the area that it would have alone, even beyond the frame.
    center: NDArray[np.float64]  # Of its 3D box, in the world.
    size: NDArray[np.float64]
    rotation: NDArray[np.float64]  # Its columns are the box's axes.

    @property
    def corners(self) -> NDArray[np.float64]:
        """The 8 corners of the 3D box."""
        offsets = (np.indices((2, 2, 2)).reshape(3, 8).T - 0.5) * self.size
        return np.asarray(self.center + offsets @ self.rotation.T)


class Picture:
    """Each array is a new copy, top row first. `picture["depth"]` is a pass."""

    def __init__(self, handle: Any) -> None:
        region = ffi.new("int32_t[4]")
        library().gesso_picture_region(handle, region)
        self._handle = ffi.gc(handle, library().gesso_picture_free)
        self.corner: tuple[int, int] = (region[0], region[1])
        self.shape: tuple[int, int] = (region[3], region[2])
        self._known_owners: dict[str, NDArray[np.uint32]] = {}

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

    def mask(self, name: str) -> NDArray[np.bool_]:
        """The pixels of an annotated object or asset, or else of an object. No two masks overlap."""
        layer = self._annotations["layer"] if "annotations" in self.metadata else "object"
        if name not in self._manifest(layer):
            raise KeyError(f"no {layer} is called {name!r}{self._advice(name, layer)}")
        return np.asarray(self._owners(layer) == int(self._manifest(layer)[name], 16))

    def _owners(self, layer: str) -> NDArray[np.uint32]:
        """Like `id_map`, but 0 where the background covers more."""
        if layer not in self._known_owners:
            ranks = self[f"crypto_{layer}"]
            background = 1 - ranks[:, :, 1::2].sum(axis=2)
            self._known_owners[layer] = np.where(ranks[:, :, 1] >= background, ranks[:, :, 0].view(np.uint32), 0)
        return self._known_owners[layer]

    @functools.cached_property
    def metadata(self) -> dict[str, Any]:
        """What an EXR of it has in its header."""
        return dict(take_json(library().gesso_picture_metadata_json(self._handle)))

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        """OpenCV's 3 x 3 camera matrix, for the pixels of these arrays."""
        if "intrinsics" not in self.metadata:
            raise Error("an orthographic camera has no intrinsics")
        matrix = np.reshape(np.array(self.metadata["intrinsics"], np.float64), (3, 3))
        matrix[:2, 2] -= self.corner
        return matrix

    @property
    def extrinsics(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix from the world to OpenCV's camera, which has x right, y down and z ahead."""
        return np.asarray(np.diag([1.0, -1, 1, 1]) @ np.reshape(self.metadata["worldToCamera"], (4, 4)).T)

    @property
    def pose(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix from the camera to the world. The camera looks along its -z, with y up."""
        return np.asarray(np.linalg.inv(np.diag([1.0, -1, -1, 1]) @ self.extrinsics), np.float64)

    @functools.cached_property
    def _annotations(self) -> Any:
        if "annotations" not in self.metadata:
            raise Error('set render.annotations to "object" or "asset"')
        return json.loads(self.metadata["annotations"])

    @functools.cached_property
    def annotations(self) -> dict[str, Annotation]:
        """Each object or asset by its name, as `render.annotations` chooses. Those that are not seen are there too."""
        layer = self._annotations["layer"]
        ranks, owners = self[f"crypto_{layer}"], self._owners(layer)
        covers = ranks[:, :, 1::2] > 0
        seen, which = np.unique(ranks.view(np.uint32)[:, :, 0::2][covers], return_inverse=True)
        areas = dict(zip(seen.tolist(), np.bincount(which, ranks[:, :, 1::2][covers]).tolist()))
        found = {}
        for name, item in self._annotations["items"].items():
            number = matte_id(name)
            area, whole = areas.get(number, 0.0), item["unoccluded_area"]
            found[name] = Annotation(name, number, _box_around(owners == number) if area else None, area,
                                     min(area / whole, 1.0) if whole else float(area > 0), np.array(item["center"]),
                                     np.array(item["size"]), np.array(item["axes"]).T)
        return found

    def display(self, name: str = "color") -> NDArray[np.uint8]:
        """The colour through the profile's view, or a pass made visible, as RGBA codes with straight alpha."""
        pixels = np.empty((*self.shape, 4), np.uint8)
        _raise_failure(library().gesso_picture_display(self._handle, encode(name),
                                                       ffi.from_buffer("uint8_t[]", pixels)))
        return pixels

    def save(self, path: FilePath) -> None:
        """Writes it as `gesso render -o` would. The extension picks the format."""
        _raise_failure(library().gesso_picture_save(self._handle, encode(path)))

    def _repr_png_(self) -> bytes:
        """For notebooks."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "picture.png")
            self.save(path)
            return path.read_bytes()
