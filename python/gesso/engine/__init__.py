"""Write an engine in Python: a module with one subclass of Engine, and a manifest that names it."""
from ._declarations import Framebuffer, Param, Pass, Shader, Variable
from ._engine import Engine
from ._enums import Background, Feature, Flag, Format, Kind, LightKind, Need, Role, Scope, State, Type, Understands, Use
from ._film import Film
from ._frame import OWN_INSTANCE, Batch, BatchList, Buffer, Frame, Texture
from ._scene import HIT, Scene

__all__ = ["HIT", "OWN_INSTANCE", "Background", "Batch", "BatchList", "Buffer", "Engine", "Feature", "Film", "Flag",
           "Format", "Frame", "Framebuffer", "Kind", "LightKind", "Need", "Param", "Pass", "Role", "Scene", "Scope",
           "Shader", "State", "Texture", "Type", "Understands", "Use", "Variable"]
