import abc
from collections.abc import Sequence

from ._declarations import Framebuffer, Param, Pass, Shader
from ._enums import Flag, Need, Understands
from ._film import Film
from ._frame import Frame


class Engine(abc.ABC):
    """The class declares what gesso_engine does. The host makes an object of it for each instance.

    A subclass defines either `view_realtime` or `view_draw`.
    """

    params: Sequence[Param] = ()
    shaders: Sequence[Shader] = ()
    framebuffers: Sequence[Framebuffer] = ()
    passes: Sequence[Pass] = ()
    flags: Flag = Flag.NONE
    needs: Need = Need.NONE
    understands: Understands = Understands.NONE
    position: str | None = None
    coverage: str | None = None
    shape_params: Sequence[str] = ()
    reach: float = 0
    reach_pixels: int = 0
    attributes: Sequence[str] = ()
    claims: str | None = None
    base: str | None = None
    base_passes: Sequence[str] = ()
    preroll: int = 0
    preroll_param: str | None = None

    def view_realtime(self, frame: Frame) -> None:
        """Draws the picture."""
        raise NotImplementedError

    def render_realtime(self, frame: Frame) -> None:
        """Draws a final frame."""
        self.view_realtime(frame)

    def view_draw(self, frame: Frame, film: Film) -> None:
        """Delivers the pixels, without a graphics device."""
        raise NotImplementedError
