import pytest
from pytest import approx

import gesso

GLSL = {
    "fill.glsl": "void main() { sums[0] = 2.0 * sums[1] + turn * vec4(0, 0, 0, 1); }",
    "mix.glsl": "void main() { color = sums[0] + texelFetch(table, ivec2(1, 0), 0).r * float(steps[1]); }",
    "copy.glsl": "void main() { color = gain * texture(source, vec2(0.5)); }",
}

MODULE = """
import numpy as np
from gesso.engine import *

class Test(Engine):
    params = [Param("gain", Type.FLOAT, "Multiplies.", initial=0.5), Param("mode", Type.CHOICE, "?", choices="ab")]
    shaders = [Shader("fill", Kind.COMPUTE, compute="fill.glsl", inputs={"sums": Type.BUFFER, "turn": Type.MAT4}),
               Shader("mix", Kind.FULLSCREEN, fragment="mix.glsl",
                      inputs={"sums": Type.BUFFER, "table": Type.IMAGE, "steps": Variable(Type.INT, count=2)}),
               Shader("copy", Kind.FULLSCREEN, fragment="copy.glsl", inputs={"source": Type.IMAGE, "gain": Type.FLOAT})]
    framebuffers = [Framebuffer("spare", [Format.RGBA16F])]
    passes = [Pass("mixed", "spare", 0, "XY")]

    def view_realtime(self, frame):
        sums, table = frame.create_buffer([[0] * 4, [1, 2, 3, 4]]), frame.create_texture(Format.R16F, [[9, 0.25]])
        turn = np.zeros((4, 4))
        turn[0, 3] = frame.info.frame_size[0]
        frame.dispatch("fill", (1, 1, 1), sums=sums, turn=turn)
        with frame.bind("spare"):
            frame.draw_fullscreen("mix", sums=sums, table=table, steps=[7, 2 + frame.param("mode")])
        frame.draw_fullscreen("copy", source=frame.attachment("spare"))
        frame.free(sums)
        frame.free(table)
"""


@pytest.fixture
def start(tmp_path, monkeypatch, cards, settings):
    def with_change(old="", new=""):
        manifest = "{name: test, library: python.so, abi: 1, options: {module: test.py}}"
        for name, text in (GLSL | {"test.yaml": manifest, "test.py": MODULE.replace(old, new)}).items():
            (tmp_path / name).write_text(text)
        monkeypatch.setenv("GESSO_PLUGIN_PATH", str(tmp_path))
        return gesso.Renderer(cards, settings | {"render.passes": ["mixed"], "engines.test.mode": "b"}, engine="test")
    return with_change


def test_an_engine_declares_and_draws_in_this_process(start):
    picture = start().render()
    assert picture["mixed"][0, 0] == approx([130.75, 4.75])
    assert picture.color[0, 0, :3] == approx([65.375, 2.375, 3.375])


@pytest.mark.parametrize("old, new, message", [
    ("steps=[7, ", "steps=[", "takes 2 numbers, not 1"),
    ('with frame.bind("spare"):', 'if frame.bind("spare"):', "framebuffer 'spare' is bound"),
    ("steps=", "stesp=", "declares no input 'stesp'"),
    ('bind("spare")', 'bind("spear")', "no framebuffer is called 'spear'"),
    ("frame.free(table)", "frame.free(sums)", "free_buffer"),
    ("[[9, 0.25]]", "[[[9, 0.25]]]", "R16F needs an array"),
    ("frame.free(table)", "raise SystemExit", "SystemExit"),
    ("    def view_realtime", "    def __init__(self): 1 / 0\n    def view_realtime", "ZeroDivisionError"),
    ("view_realtime", "view_real_time", "0 subclasses of Engine with a view_realtime"),
    ("copy.glsl", "gone.glsl", "gone.glsl"),
])
def test_a_mistake_is_an_engine_error_with_its_cause(start, old, new, message):
    with pytest.raises(gesso.Error, match=message) as caught:
        start(old, new).render()
    assert caught.value.status == gesso.Status.ENGINE


def test_floats_fill_the_range_of_a_texture_of_bytes(start):
    assert start("Format.R16F, [[9, 0.25]]", "Format.R8, [[0, 0.2]]").render()["mixed"][0, 0, 1] == approx(4.6, 1e-3)
