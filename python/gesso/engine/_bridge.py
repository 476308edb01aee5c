"""Turns an Engine class into a gesso_engine. python.so calls `load`."""
import inspect
import itertools
import runpy
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .._abi import constants, decode, encode, ffi
from .._values import to_yaml
from ._declarations import Param, Shader, Variable, as_variable, index_of
from ._engine import Engine
from ._enums import Type
from ._frame import Frame

_descriptors: dict[Any, "_Descriptor"] = {}  # By their manifests.
_release = ffi.callback("void(void *)", _descriptors.__delitem__)


def _explain(error: BaseException) -> bytes:
    """The traceback, from the author's first line on."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = itertools.dropwhile(lambda line: line.filename in (__file__, "<frozen runpy>"), report.stack)
    return "".join(report.format()).rstrip().encode(errors="replace")


class _Descriptor:
    def __init__(self, engine: type[Engine], manifest: Any) -> None:
        self._engine, self._manifest = engine, manifest
        self._memory: list[Any] = []
        self._instances: dict[Any, tuple[Engine, Any]] = {}
        self.pointer = self._new("gesso_engine *", {
            "abi_version": constants.GESSO_ABI_VERSION, "name": manifest.name, "instance_size": 1,
            "flags": engine.flags, "needs": engine.needs, "reach": engine.reach, "user": manifest, "release": _release,
            "params": self._new("gesso_param[]", [*map(self._param, engine.params), {}]),
            "shaders": self._new("gesso_shader_desc[]", [*map(self._shader, engine.shaders), {}]),
            "framebuffers": self._new("gesso_framebuffer_desc[]", [
                *(vars(each) | {"name": self._text(each.name)} for each in engine.framebuffers), {}]),
            "passes": self._new("gesso_pass_desc[]", [
                *([self._text(each.name), index_of(each.framebuffer, engine.framebuffers, "framebuffer"),
                   each.attachment, self._text(each.channels)] for each in engine.passes), {}]),
            "position": self._source(engine.position), "coverage": self._source(engine.coverage),
            "shape_params": self._new("char *[]", [*map(self._text, engine.shape_params), ffi.NULL]),
            "create": self._callback("const char *(void *, const gesso_host *, void *)", self._create),
            "destroy": self._callback("void(void *)", self._instances.__delitem__),
            "view_realtime": self._drawing("view_realtime"), "render_realtime": self._drawing("render_realtime")})

    def _new(self, kind: str, value: object) -> Any:
        self._memory.append(ffi.new(kind, value))
        return self._memory[-1]

    def _callback(self, kind: str, function: Callable[..., object]) -> Any:
        self._memory.append(ffi.callback(kind, function))
        return self._memory[-1]

    def _text(self, text: str | None) -> Any:
        return ffi.NULL if text is None else self._new("char[]", encode(text))

    def _source(self, file: str | None) -> Any:
        if file is None:
            return ffi.NULL
        path = Path(decode(self._manifest.path)).parent / file
        self._manifest.depend(self._manifest, encode(path))
        return self._new("gesso_source *", [self._text(file), self._new("char[]", path.read_bytes())])

    def _param(self, param: Param) -> dict[str, Any]:
        choices = self._new("char *[]", [*map(self._text, param.choices), ffi.NULL]) if param.choices else ffi.NULL
        return vars(param) | {"name": self._text(param.name), "help": self._text(param.help), "choices": choices,
                              "initial": self._text(None if param.initial is None else to_yaml(param.initial))}

    def _variables(self, declared: Mapping[str, Type | Variable] | None) -> Any:
        if declared is None:
            return ffi.NULL
        variables = {name: as_variable(each) for name, each in declared.items()}
        return self._new("gesso_variable[]", [*([self._text(name), each.type, each.flags, each.count, each.format or 0]
                                                for name, each in variables.items()), {}])

    def _shader(self, shader: Shader) -> dict[str, Any]:
        fields = vars(shader)
        return {**fields, "name": self._text(shader.name),
                "common": self._new("gesso_source *[]", [*map(self._source, shader.common), ffi.NULL]),
                **{stage: self._source(fields[stage]) for stage in ("vertex", "geometry", "fragment", "compute")},
                **{group: self._variables(fields[group]) for group in ("inputs", "varyings", "outputs")}}

    def _create(self, instance: Any, host: Any, _: Any) -> Any:
        try:
            drw = ffi.cast("gesso_drw *", host.table(host, b"gesso.drw", constants.GESSO_DRW_VERSION))
            self._instances[instance] = (self._engine(), drw)
            return ffi.NULL
        except BaseException as error:
            return self._new("char[]", _explain(error))

    def _drawing(self, method: str) -> Any:
        def draw(instance: Any, handle: Any) -> None:
            engine, drw = self._instances[instance]
            frame = Frame(drw, handle, self._engine.shaders, self._engine.framebuffers)
            try:
                getattr(engine, method)(frame)
            except BaseException as error:
                drw.fail(handle, _explain(error))
            frame._handle = None
        return self._callback("void(void *, gesso_frame *)", draw)


def _find_class(manifest: Any) -> type[Engine]:
    words = [decode(word) for word in itertools.takewhile(bool, (manifest.options[i] for i in itertools.count()))]
    options = dict(zip(words[::2], words[1::2]))
    if "module" not in options:
        raise KeyError("the manifest needs options.module, a Python file")
    path = Path(decode(manifest.path)).parent / options["module"]
    manifest.depend(manifest, encode(path))
    names = runpy.run_path(str(path), run_name=f"gesso_engine_{path.stem}")
    found = [each for name, each in names.items() if isinstance(each, type) and issubclass(each, Engine)
             and not inspect.isabstract(each) and options.get("class", name) == name]
    if len(found) != 1:
        raise LookupError(f"{path} has {len(found)} subclasses of Engine with a view_realtime"
                          + (": options.class picks one" if found else ""))
    return found[0]


def load(address: int) -> int:
    """From that of a manifest to that of its descriptor, or to 0."""
    manifest = ffi.cast("gesso_manifest *", address)
    try:
        _descriptors[manifest] = _Descriptor(_find_class(manifest), manifest)
        return int(ffi.cast("uintptr_t", _descriptors[manifest].pointer))
    except BaseException as error:
        manifest.refuse(manifest, _explain(error))
        return 0
