"""Render scenes into NumPy arrays. `gesso.engine` is for writing engines."""
from ._picture import Picture, matte_id
from ._renderer import Error, GessoWarning, Renderer, Status

__all__ = ["Error", "GessoWarning", "Picture", "Renderer", "Status", "matte_id"]
