"""An engine for Gesso. `pkg-config --variable=docdir gesso` has the manual."""
from gesso.engine import Engine, Frame, Kind, Param, Scope, Shader, Type


class Look(Engine):
    params = [Param("tint", Type.COLOR, "Multiplies the material's colour.", initial=[1, 1, 1], scopes=Scope.ANY)]
    shaders = [Shader("surface", Kind.SURFACE, fragment="surface.glsl", inputs={"tint": Type.COLOR})]

    def view_realtime(self, frame: Frame) -> None:
        frame.draw_background()
        frame.draw_batch_list(frame.create_param_batches("surface"))
