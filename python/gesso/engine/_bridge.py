"""Turns an Engine class into a gesso_engine. python.so calls `load`."""
import inspect
import itertools
import runpy
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._abi import constants, decode, encode, ffi
from .._values import to_yaml
from ._declarations import Param, Pass, Shader, Variable, as_variable, index_of
from ._engine import Engine
from ._enums import Type
from ._film import Film
from ._frame import Frame
from ._scene import Scene

_descriptors: dict[Any, "_Descriptor"] = {}  # By their manifests.
_release = ffi.callback("void(void *)", _descriptors.__delitem__)


def _explain(error: BaseException) -> bytes:
    """The traceback, from the author's first line on."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = itertools.dropwhile(lambda line: line.filename in (__file__, "<frozen runpy>"), report.stack)
    return "".join(report.format()).rstrip().encode(errors="replace")


def _callbacks_of(engine: type[Engine]) -> list[str]:
    realtime = ["view_realtime", "render_realtime"] if engine.view_realtime is not Engine.view_realtime else []
    return realtime + (["view_draw"] if engine.view_draw is not Engine.view_draw else [])


def _find_table(host: Any, name: str) -> Any:
    version = getattr(constants, f"GESSO_{name.upper()}_VERSION")
    return ffi.cast(f"gesso_{name} *", host.table(host, encode(f"gesso.{name}"), version))


class _Descriptor:
    def __init__(self, engine: type[Engine], manifest: Any) -> None:
        self._engine, self._manifest = engine, manifest
        self._memory: list[Any] = []
        self._instances: dict[Any, tuple[Engine, Any]] = {}
        self.pointer = self._new("gesso_engine *", {
            "abi_version": constants.GESSO_ABI_VERSION, "name": manifest.name, "instance_size": 1,
            "flags": engine.flags, "needs": engine.needs, "reach": engine.reach, "user": manifest, "release": _release,
            "params": self._list("gesso_param", [*map(self._param, engine.params)]),
            "shaders": self._list("gesso_shader_desc", [*map(self._shader, engine.shaders)]),
            "framebuffers": self._list("gesso_framebuffer_desc", [vars(each) | {"name": self._text(each.name)}
                                                                  for each in engine.framebuffers]),
            "passes": self._list("gesso_pass_desc", [*map(self._pass, engine.passes)]),
            "position": self._source(engine.position), "coverage": self._source(engine.coverage),
            "shape_params": self._texts(engine.shape_params), "attributes": self._texts(engine.attributes),
            "understands": engine.understands, "reach_pixels": engine.reach_pixels, "preroll": engine.preroll,
            "claims": self._text(engine.claims), "base": self._text(engine.base),
            "base_passes": self._texts(engine.base_passes), "preroll_param": self._text(engine.preroll_param),
            "create": self._callback("const char *(void *, const gesso_host *, void *)", self._create),
            "destroy": self._callback("void(void *)", self._instances.__delitem__),
            **{method: self._drawing(method) for method in _callbacks_of(engine)}})

    def _new(self, kind: str, value: object) -> Any:
        self._memory.append(ffi.new(kind, value))
        return self._memory[-1]

    def _list(self, struct: str, items: Sequence[object]) -> Any:
        return self._new(f"{struct}[]", [*items, {}]) if items else ffi.NULL

    def _callback(self, kind: str, function: Callable[..., object]) -> Any:
        self._memory.append(ffi.callback(kind, function))
        return self._memory[-1]

    def _text(self, text: str | None) -> Any:
        return ffi.NULL if text is None else self._new("char[]", encode(text))

    def _texts(self, texts: Sequence[str]) -> Any:
        return self._new("char *[]", [*map(self._text, texts), ffi.NULL]) if texts else ffi.NULL

    def _source(self, file: str | None) -> Any:
        if file is None:
            return ffi.NULL
        path = Path(decode(self._manifest.path)).parent / file
        self._manifest.depend(self._manifest, encode(path))
        return self._new("gesso_source *", [self._text(file), self._new("char[]", path.read_bytes())])

    def _param(self, param: Param) -> dict[str, Any]:
        return vars(param) | {"name": self._text(param.name), "help": self._text(param.help),
                              "choices": self._texts(param.choices),
                              "initial": self._text(None if param.initial is None else to_yaml(param.initial))}

    def _pass(self, declared: Pass) -> list[Any]:
        name = declared.framebuffer
        framebuffer = 0 if name is None else index_of(name, self._engine.framebuffers, "framebuffer")
        return [self._text(declared.name), framebuffer, declared.attachment, self._text(declared.channels)]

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
            self._instances[instance] = (self._engine(), [_find_table(host, name) for name in ("drw", "scene", "film")])
            return ffi.NULL
        except BaseException as error:
            return self._new("char[]", _explain(error))

    def _drawing(self, method: str) -> Any:
        def draw(instance: Any, handle: Any) -> None:
            engine, (drw, scene_table, film_table) = self._instances[instance]
            info, scene = drw.info(handle), Scene(scene_table, handle)
            frame = Frame(drw, handle, scene, engine.shaders, engine.framebuffers)
            film = Film(film_table, handle, (info.height, info.width), len(engine.passes))
            try:
                getattr(engine, method)(*((frame, film) if method == "view_draw" else (frame,)))
            except BaseException as error:
                drw.fail(handle, _explain(error))
            frame._handle = scene._handle = film._handle = None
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
             and _callbacks_of(each) and not inspect.isabstract(each) and options.get("class", name) == name]
    if len(found) != 1:
        raise LookupError(f"{path} has {len(found)} subclasses of Engine with a view_realtime or a view_draw"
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
