"""Write an engine in Python: a module with one subclass of Engine, and a manifest that names it."""
from ._declarations import Framebuffer, Param, Pass, Shader, Variable
from ._engine import Engine
from ._enums import Background, Feature, Flag, Format, Kind, Need, Role, Scope, State, Type, Use
from ._frame import Batch, BatchList, Buffer, Frame, Texture

__all__ = ["Background", "Batch", "BatchList", "Buffer", "Engine", "Feature", "Flag", "Format", "Frame", "Framebuffer",
           "Kind", "Need", "Param", "Pass", "Role", "Scope", "Shader", "State", "Texture", "Type", "Use", "Variable"]
