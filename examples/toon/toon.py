"""toon.c in Python, with the same GLSL."""
from gesso.engine import Engine, Flag, Frame, Kind, Param, Scope, Shader, State, Type, Use, Variable


class Toon(Engine):
    flags = Flag.DRAW_EVERY_SAMPLE
    params = [
        Param("paint", Type.COLOR, "The colour in full light.", initial="#e8a33d",
              scopes=Scope.MATERIAL | Scope.OBJECT),
        Param("bands", Type.INT, "Steps from dark to light.", initial=3, min=1, max=16),
        Param("ink", Type.COLOR, "The colour of the outline."),
    ]
    shaders = [
        Shader("surface", Kind.SURFACE, fragment="surface.glsl", inputs={"paint": Type.COLOR, "bands": Type.INT}),
        Shader("outline", Kind.FULLSCREEN, fragment="outline.glsl",
               inputs={"depths": Variable(Type.IMAGE, Use.NEAREST), "ink": Type.COLOR}),
    ]

    def view_realtime(self, frame: Frame) -> None:
        frame.draw_background()
        frame.draw_batch_list(frame.create_param_batches("surface"))
        frame.draw_fullscreen("outline", State.BLEND_OVER, depths=frame.prepass_depth())
