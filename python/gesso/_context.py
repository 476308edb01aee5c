"""A gesso_context with its lock, which turns failures into exceptions and warnings into Python's own."""
import enum
import logging
import os
import threading
import warnings
import weakref
from typing import Any

from ._abi import constants, decode, ffi, library

FilePath = str | os.PathLike[str]
Status = enum.IntEnum("Status", ["USAGE", "FILE", "INVALID", "LIMIT", "DEVICE", "ENGINE"])


class Error(Exception):
    status: Status | None = None


class GessoWarning(UserWarning):
    """Such as a missing texture."""


_contexts: "weakref.WeakSet[Context]" = weakref.WeakSet()


def _renew_locks() -> None:
    """A thread that held a lock at the fork is not in the child, which would wait for it before it could fail."""
    for context in _contexts:
        context.lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)


def _log_note(_user: object, message: Any) -> None:
    logging.getLogger("gesso").info("%s", decode(message))


class Context:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.library = library()
        heard: list[str] = []
        self._heard = heard
        self._hear = ffi.callback("void(void *, const char *)", lambda _, message: heard.append(decode(message)))
        self._note = ffi.callback("void(void *, const char *)", _log_note)
        self.handle = self.library.gesso_context_new(ffi.new("gesso_context_desc *", {
            "abi_version": constants.GESSO_ABI_VERSION, "warning": self._hear, "note": self._note}))
        if not self.handle:
            raise Error("libgesso is older than this package")
        _contexts.add(self)

    def call(self, name: str, *arguments: object) -> Any:
        """Calls gesso_NAME, for which a false result is a failure."""
        with self.lock:
            result = getattr(self.library, f"gesso_{name}")(*arguments)
            if result:
                return result
            error = Error(decode(self.library.gesso_last_error(self.handle)))
            error.status = Status(self.library.gesso_last_status(self.handle))
            raise error

    def warn(self) -> None:
        """Issues the warnings so far, at the line that called the caller."""
        while self._heard:
            warnings.warn(self._heard.pop(0), GessoWarning, stacklevel=3)

    def close(self) -> None:
        self.library.gesso_context_free(self.handle)
        self.handle = ffi.NULL
