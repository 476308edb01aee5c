"""The descriptors of engine.h, with the same fields. GLSL is named by its file, relative to the manifest."""
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from ._enums import Format, Kind, Role, Scope, Type, Use


@dataclass(frozen=True)
class Param:
    name: str
    type: Type
    help: str
    _: KW_ONLY
    initial: object = None
    min: float = 0
    max: float = 0
    scopes: Scope = Scope.NONE
    choices: Sequence[str] = ()
    role: Role = Role.COLOR


@dataclass(frozen=True)
class Variable:
    """Where a bare Type says too little."""
    type: Type
    flags: Use = Use.NONE
    count: int = 0
    format: Format | None = None


@dataclass(frozen=True)
class Shader:
    name: str
    kind: Kind
    _: KW_ONLY
    vertex: str | None = None
    geometry: str | None = None
    fragment: str | None = None
    compute: str | None = None
    common: Sequence[str] = ()
    inputs: Mapping[str, Type | Variable] = field(default_factory=dict)
    varyings: Mapping[str, Type | Variable] = field(default_factory=dict)
    outputs: Mapping[str, Type | Variable] | None = None
    workgroup: tuple[int, int, int] = (1, 1, 1)
    uses_material: bool = False
    uses_lights: bool = False

    def __post_init__(self) -> None:
        for name, declared in {**self.inputs, **self.varyings, **(self.outputs or {})}.items():
            if not isinstance(declared, (Type, Variable)):
                raise TypeError(f"{name!r} of shader {self.name!r} needs a Type or a Variable, not {declared!r}")


@dataclass(frozen=True)
class Framebuffer:
    name: str
    attachments: Sequence[Format]
    _: KW_ONLY
    width: int = 0
    height: int = 0
    scale: float = 1
    layers: int = 0
    cube: bool = False
    mipmaps: bool = False
    lasts: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.attachments, (list, tuple)):
            raise TypeError(f"framebuffer {self.name!r} needs a list of attachments")


@dataclass(frozen=True)
class Pass:
    name: str
    framebuffer: str | None  # `view_draw` needs none.
    attachment: int
    channels: str


def as_variable(declared: Type | Variable) -> Variable:
    return declared if isinstance(declared, Variable) else Variable(declared)


def index_of(name: str, declared: Sequence[Shader] | Sequence[Framebuffer], what: str) -> int:
    names = [each.name for each in declared]
    if name not in names:
        raise KeyError(f"no {what} is called {name!r}; there are {names}")
    return names.index(name)
