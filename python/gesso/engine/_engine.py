import abc
from collections.abc import Sequence

from ._declarations import Framebuffer, Param, Pass, Shader
from ._enums import Flag, Need
from ._frame import Frame


class Engine(abc.ABC):
    """The class declares what gesso_engine does. The host makes an object of it for each instance."""

    params: Sequence[Param] = ()
    shaders: Sequence[Shader] = ()
    framebuffers: Sequence[Framebuffer] = ()
    passes: Sequence[Pass] = ()
    flags: Flag = Flag.NONE
    needs: Need = Need.NONE
    position: str | None = None
    coverage: str | None = None
    shape_params: Sequence[str] = ()
    reach: float = 0

    @abc.abstractmethod
    def view_realtime(self, frame: Frame) -> None:
        """Draws the picture."""

    def render_realtime(self, frame: Frame) -> None:
        """Draws a final frame."""
        self.view_realtime(frame)
