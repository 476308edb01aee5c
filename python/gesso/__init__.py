"""Render scenes into NumPy arrays. `gesso.engine` is for writing engines."""
from ._builder import Builder, Camera, Handle, Light, Texture
from ._coco import CocoWriter
from ._context import Error, GessoWarning, Status
from ._picture import Annotation, Picture, matte_id
from ._renderer import Progress, Renderer

__all__ = ["Annotation", "Builder", "Camera", "CocoWriter", "Error", "GessoWarning", "Handle", "Light", "Picture",
           "Progress", "Renderer", "Status", "Texture", "matte_id"]
