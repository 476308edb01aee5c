"""A scene, a profile and an engine, kept ready between frames."""
import contextlib
import enum
import os
import threading
import warnings
import weakref
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._abi import constants, decode, encode, ffi, library
from ._picture import Picture, take_json
from ._values import to_yaml

FilePath = str | os.PathLike[str]
Status = enum.IntEnum("Status", ["USAGE", "FILE", "INVALID", "LIMIT", "DEVICE", "ENGINE"])


class Error(Exception):
    status: Status | None = None


class GessoWarning(UserWarning):
    """Such as a missing texture."""


_renderers: "weakref.WeakSet[Renderer]" = weakref.WeakSet()


def _renew_locks() -> None:
    """A thread that held a lock at the fork is not in the child, which would wait for it before it could fail."""
    for renderer in _renderers:
        renderer._lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)


class Renderer:
    """Any thread may use it. Calls wait for each other, and let other Python threads run."""

    def __init__(self, scene: FilePath, settings: Mapping[str, object] | None = None, *,
                 profile: FilePath | None = None, engine: str | None = None) -> None:
        self._lock = threading.RLock()
        _renderers.add(self)
        self._renderer = self._context = ffi.NULL
        self._library = library()
        self._warnings: list[str] = []
        heard = self._warnings
        self._hear = ffi.callback("void(void *, const char *)", lambda _, message: heard.append(decode(message)))
        self._context = self._library.gesso_context_new(
            ffi.new("gesso_context_desc *", {"abi_version": constants.GESSO_ABI_VERSION, "warning": self._hear}))
        if not self._context:
            raise Error("libgesso is older than this package")
        self._profile = os.path.abspath(profile) if profile and os.path.isfile(profile) else profile
        self._scene = os.path.abspath(scene)
        self._keys: dict[str, str] = {}
        self._places: dict[str, list[float]] = {}
        self._shape: tuple[int, int] | None = None
        self._start(self._with({**(settings or {}), **({"engine": engine} if engine else {})}))

    def _checked(self, result: Any) -> Any:
        if not result:
            error = Error(decode(self._library.gesso_last_error(self._context)))
            error.status = Status(self._library.gesso_last_status(self._context))
            raise error
        return result

    def _call(self, name: str, *arguments: object) -> Any:
        with self._lock:
            if not self._renderer:
                raise Error("the renderer is closed")
            return self._checked(getattr(self._library, f"gesso_renderer_{name}")(self._renderer, *arguments))

    def _warn(self) -> None:
        while self._warnings:
            warnings.warn(self._warnings.pop(0), GessoWarning, stacklevel=3)

    def _with(self, settings: Mapping[str, object]) -> dict[str, str]:
        """The keys in the order in which they were last set, since a later one may override part of an earlier."""
        kept = {key: text for key, text in self._keys.items() if key not in settings}
        return kept | {key: to_yaml(value) for key, value in settings.items()}

    def _new_profile(self, keys: dict[str, str]) -> Any:
        name = ffi.NULL if self._profile is None else encode(self._profile)
        profile = ffi.gc(self._checked(self._library.gesso_profile_new(self._context, name)),
                         self._library.gesso_profile_free)
        for key, text in keys.items():
            self._checked(self._library.gesso_profile_set(profile, encode(key), encode(text)))
        return profile

    def _restore(self) -> None:
        self._shape = None
        self._call("load", encode(self._scene))
        for name, rows in self._places.items():
            self._call("place", encode(name), rows)

    def _start(self, keys: dict[str, str]) -> None:
        """A failure leaves the old renderer."""
        with self._new_profile(keys) as profile:
            spare, self._renderer = self._renderer, self._checked(self._library.gesso_renderer_new(profile))
        try:
            self._restore()
            self._keys = keys
        except Error:
            spare, self._renderer = self._renderer, spare
            raise
        finally:
            self._library.gesso_renderer_free(spare)
        self._warn()

    def load(self, scene: FilePath) -> None:
        """Another scene, with the same device and programs."""
        with self._lock:
            try:
                self._call("load", encode(scene))
            except Error:
                with contextlib.suppress(Error):
                    self._restore()
                raise
            self._scene, self._places, self._shape = os.path.abspath(scene), {}, None
        self._warn()

    def set(self, key: str, value: object) -> None:
        """Keys under `camera`, and the frame's size, samples and crop, cost nothing. Others load the scene again."""
        with self._lock:
            keys = self._with({key: value})
            try:
                self._call("set", encode(key), encode(keys[key]))
                self._keys = keys
            except Error as error:
                if error.status != Status.USAGE:
                    raise
                self._start(keys)

    def look_at(self, position: ArrayLike, target: ArrayLike) -> None:
        self.set("camera.position", position)
        self.set("camera.target", target)

    def locate(self, name: str, frame: int = 1) -> NDArray[np.float64]:
        """The 4 x 4 matrix from an object to the world. Its last column is the position."""
        matrix = np.identity(4)
        self._call("locate", encode(name), frame, ffi.from_buffer("double[]", matrix))
        return matrix

    def place(self, name: str, matrix: ArrayLike | None) -> None:
        """Holds an object, with its children, at such a matrix. None gives it back to its animation."""
        with self._lock:
            if matrix is None:
                self._call("place", encode(name), ffi.NULL)
                self._places.pop(name, None)
                return
            if np.shape(matrix) not in ((3, 4), (4, 4)):
                raise ValueError("a transform has 3 or 4 rows of 4 numbers")
            array = np.asarray(matrix, np.float64)
            if not np.allclose(array[3:], [0, 0, 0, 1]):
                raise ValueError("a transform's last row is 0 0 0 1, and its last column the position")
            rows = array[:3].ravel().tolist()
            self._call("place", encode(name), rows)
            self._places[name] = rows

    def render(self, frame: int = 1) -> Picture:
        with self._lock:
            self._shape = None
            picture = Picture(self._call("draw", frame))
            self._shape = picture.shape
        self._warn()
        return picture

    def display(self, name: str = "color") -> NDArray[np.uint8]:
        """The latest frame through the profile's view, as RGBA codes with straight alpha."""
        with self._lock:
            if self._shape is None:
                raise Error("render a frame first")
            pixels = np.empty((*self._shape, 4), np.uint8)
            self._call("display", encode(name), ffi.from_buffer("uint8_t[]", pixels))
            return pixels

    def info(self) -> dict[str, Any]:
        """What `gesso info --json` says of the scene."""
        with self._lock:
            if not self._renderer:
                raise Error("the renderer is closed")
            with self._new_profile(self._keys) as profile:
                return dict(take_json(self._checked(self._library.gesso_scene_json(profile, encode(self._scene)))))

    def close(self) -> None:
        """Pictures stay valid."""
        with self._lock:
            if self._context:
                self._library.gesso_renderer_free(self._renderer)
                self._library.gesso_context_free(self._context)
                self._renderer = self._context = ffi.NULL

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()
