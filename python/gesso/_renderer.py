"""A scene, a profile and an engine, kept ready between frames."""
import itertools
import math
import os
import threading
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._abi import encode, ffi
from ._builder import Builder, Texture
from ._context import Context, Error, FilePath
from ._picture import Picture, take_json
from ._values import to_positions, to_rows, to_yaml

_WAIT_SECONDS = 0.1  # Between two such waits for a frame, Python can handle signals.


class Progress(NamedTuple):
    done: bool
    picture: Picture | None  # The newest so far, or None before the first.
    samples: int  # How many that picture has.


def _transform(matrix: ArrayLike | None) -> Any:
    return ffi.NULL if matrix is None else ffi.from_buffer("double[]", to_rows(matrix))


def _numbered(stem: str) -> Iterator[str]:
    return (f"{stem}.{number:03}" for number in itertools.count(1))


class Renderer:
    """Any thread may use it. Calls wait for each other, and let other Python threads run."""

    def __init__(self, scene: FilePath | None, settings: Mapping[str, object] | None = None, *,
                 profile: FilePath | None = None, engine: str | None = None) -> None:
        self._renderer = ffi.NULL
        self._freeing = threading.Lock()  # `cancel` takes this in place of the context's lock, which `finish` holds.
        self._context = Context()
        self._library = self._context.library
        self._shape: tuple[int, int] | None = None
        self._progress = Progress(True, None, 0)
        self._added: set[str] = set()  # The names of the parts that `add` has added.
        self._next_names: dict[str, Iterator[str]] = {}
        name = ffi.NULL if profile is None else encode(profile)
        with ffi.gc(self._context.call("profile_new", self._context.handle, name),
                    self._library.gesso_profile_free) as keys:
            for key, value in {**(settings or {}), **({"engine": engine} if engine else {})}.items():
                self._context.call("profile_set", keys, encode(key), encode(to_yaml(value)))
            self._renderer = self._context.call("renderer_new", keys)
        self._load(scene)
        self._context.warn()

    def _handle(self) -> Any:
        if not self._renderer:
            raise Error("the renderer is closed")
        return self._renderer

    def _call(self, name: str, *arguments: object) -> Any:
        with self._context.lock:
            return self._context.call(f"renderer_{name}", self._handle(), *arguments)

    def _load(self, scene: FilePath | None) -> None:
        with self._context.lock:
            self._call("load", ffi.NULL if scene is None else encode(os.path.abspath(scene)))
            self._shape = None
            self._added.clear()
            self._next_names.clear()

    def load(self, scene: FilePath | None) -> None:
        """Another scene, or with None an empty one. The keys stay, and all other edits end."""
        self._load(scene)
        self._context.warn()

    def set(self, key: str, value: object) -> None:
        """Changes any key of the profile. None unsets it."""
        self._call("set", encode(key), encode(to_yaml(value)))
        self._context.warn()

    def look_at(self, position: ArrayLike, target: ArrayLike) -> None:
        self.set("camera.position", position)
        self.set("camera.target", target)

    def _free_name(self, stem: str, taken: Collection[str] = ()) -> str:
        names = itertools.chain([stem], self._next_names.setdefault(stem, _numbered(stem)))
        return next(name for name in names if name not in self._added and name not in taken)

    def _add_part(self, name: str, source: FilePath | Builder, fields: dict[str, Any]) -> str:
        fields = fields | {"name": ffi.new("char[]", encode(name))}
        if isinstance(source, Builder):
            with source.lock:  # Adding finishes the builder, which another thread may be adding too.
                self._call("add", ffi.new("gesso_part_desc *", fields | {"builder": source.handle}))
        else:
            fields["path"] = ffi.new("char[]", encode(source))
            self._call("add", ffi.new("gesso_part_desc *", fields))
        self._added.add(name)
        return name

    def _add_unnamed_part(self, source: FilePath | Builder, fields: dict[str, Any]) -> str:
        """Listing the scene's objects is slow, so that waits until a name has been refused."""
        stem = "built" if isinstance(source, Builder) else Path(source).stem
        name = self._free_name(stem)
        try:
            return self._add_part(name, source, fields)
        except Error:
            taken = {each["name"].split("/")[0] for each in self.info()["objects"]}
            if name not in taken:
                raise
        return self._add_part(self._free_name(stem, taken), source, fields)

    def add(self, path: FilePath | Builder, name: str | None = None, matrix: ArrayLike | None = None, *,
            animation: str | int | None = None, offset: float = 0, loop: bool = False) -> str:
        """Places a file or what a builder holds, and returns its name. Its objects are called NAME/OBJECT."""
        fields = {"transform": _transform(matrix), "offset": offset, "loop": loop}
        if animation is not None:
            fields["animation"] = ffi.new("char[]", encode(str(animation)))
        with self._context.lock:
            return self._add_unnamed_part(path, fields) if name is None else self._add_part(name, path, fields)

    def add_mesh(self, name: str, vertices: ArrayLike, faces: ArrayLike, matrix: ArrayLike | None = None, *,
                 normals: ArrayLike | None = None, uvs: ArrayLike | None = None, colors: ArrayLike | None = None,
                 smooth: bool = False, **inputs: ArrayLike | Texture) -> str:
        """Adds one object with a material of the same name, whose inputs are further keywords such as `roughness`."""
        attributes = {key: values for key, values in (("NORMAL", normals), ("TEXCOORD_0", uvs), ("COLOR_0", colors))
                      if values is not None}
        options: dict[str, Any] = ({} if colors is None else {"base_color": 1}) | inputs
        builder = Builder()
        material = builder.material(name, **options)
        builder.object(None, builder.mesh(vertices, faces, smooth=smooth, material=material, attributes=attributes))
        return self.add(builder, name, matrix)

    def remove(self, name: str) -> None:
        """Removes what `add`, `add_mesh` or `scene.add` has added. Rules that name it stay, as all keys do."""
        with self._context.lock:
            self._call("remove", encode(name))
            self._added.discard(name)
        self._context.warn()

    def set_vertices(self, name: str, vertices: ArrayLike) -> None:
        """Moves all the vertices of an object's mesh. If it has normals, they become the smooth ones."""
        positions = to_positions(vertices)
        self._call("set_vertices", encode(name), ffi.from_buffer("float[]", positions), len(positions))

    def locate(self, name: str, frame: int = 1) -> NDArray[np.float64]:
        """The 4 x 4 matrix from an object to the world. Its last column is the position."""
        matrix = np.identity(4)
        self._call("locate", encode(name), frame, ffi.from_buffer("double[]", matrix))
        return matrix

    def place(self, name: str, matrix: ArrayLike | None, frame: float | None = None) -> None:
        """Holds an object and its children at such a matrix, in one frame or in all. None releases it."""
        if frame is None:
            self._call("place", encode(name), _transform(matrix))
        else:
            self._call("place_at", encode(name), frame, _transform(matrix))

    def _take_picture(self, name: str, *arguments: object) -> Picture:
        with self._context.lock:
            self._shape = None
            picture = Picture(self._call(name, *arguments))
            self._shape = picture.shape
            return picture

    def render(self, frame: int = 1) -> Picture:
        picture = self._take_picture("draw", frame)
        self._context.warn()
        return picture

    def start(self, frame: int = 1) -> None:
        """Renders in the background. Until `finish`, the only other calls are `poll`, `cancel` and `close`."""
        with self._context.lock:
            self._call("start", frame)
            self._progress = Progress(False, None, 0)

    def poll(self, timeout: float = 0) -> Progress:
        """How far that frame has come, after waiting up to so many seconds for its end."""
        picture, samples = ffi.new("gesso_picture **"), ffi.new("uint32_t *")
        while True:
            with self._context.lock:
                done = self._library.gesso_renderer_poll(self._handle(), min(timeout, _WAIT_SECONDS), picture, samples)
                newest = (Picture(picture[0]), samples[0]) if picture[0] else self._progress[1:]
                self._progress = Progress(done, *newest)
            timeout -= _WAIT_SECONDS
            if done or timeout <= 0:
                return self._progress

    def cancel(self) -> None:
        """Ends that frame soon. `finish` then returns what there is of it."""
        with self._freeing:
            self._library.gesso_renderer_cancel(self._handle())

    def finish(self) -> Picture:
        """Waits for that frame."""
        self.poll(math.inf)
        picture = self._take_picture("finish")
        self._context.warn()
        return picture

    def display(self, name: str = "color") -> NDArray[np.uint8]:
        """The latest frame through the profile's view, as RGBA codes with straight alpha."""
        with self._context.lock:
            if self._shape is None:
                raise Error("render a frame first")
            pixels = np.empty((*self._shape, 4), np.uint8)
            self._call("display", encode(name), ffi.from_buffer("uint8_t[]", pixels))
            return pixels

    def info(self) -> dict[str, Any]:
        """What `gesso info --json` says, of the scene as it is now."""
        return dict(take_json(self._call("json")))

    def close(self) -> None:
        """Pictures stay valid."""
        with self._context.lock:
            with self._freeing:
                handle = self._renderer
                self._renderer = ffi.NULL
            self._library.gesso_renderer_free(handle)
            self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_context"):
            self.close()
