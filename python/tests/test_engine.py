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


def install(tmp_path, monkeypatch, module, **glsl):
    manifest = "{name: test, library: python.so, abi: 2, options: {module: test.py}}"
    files = {f"{name}.glsl": text for name, text in glsl.items()}
    module = "import numpy as np\nfrom gesso.engine import *\n" + module
    for name, text in (files | {"test.yaml": manifest, "test.py": module}).items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("GESSO_PLUGIN_PATH", str(tmp_path))


CASTER = """
class Caster(Engine):
    flags = Flag.SCENE | Flag.MATERIALS | Flag.VERTEX_NUMBERS
    passes = [Pass("place", None, 0, "XY")]

    def view_draw(self, frame, film):
        scene, rays = frame.scene, film.rays()
        places = rays["origin"] + frame.info.origin
        hits, depths = np.zeros(rays.shape, HIT), np.full(rays.shape, np.inf)
        for index, instance in enumerate(scene.instances()):
            mesh, matrix = scene.mesh(instance.mesh), np.array(instance.transform)
            stored = scene.attribute(index, "position")[scene.vertex_numbers(instance.mesh)]
            assert np.allclose(stored, mesh.vertices + mesh.center) and scene.attribute(index, "age") is None
            corners = mesh.vertices[mesh.triangles].reshape(-1, 3) @ matrix[:, :3].T + matrix[:, 3]
            inside = ((places > corners.min(0)) & (places < corners.max(0)))[..., :2].all(-1)
            hits["instance"][inside], depths[inside] = index, frame.info.origin[2] - corners[0, 2]
        hits["direction"] = rays["direction"]
        seen = np.isfinite(depths)
        colors = film.background(rays["direction"])
        colors[seen, :3], colors[seen, 3] = scene.points(hits[seen])[1]["base_color"], 1
        film.add(2 * colors, 2, 2 * places[..., None, [0, 1, 2, 2]])
        film.add_mattes(hits["instance"], 2 * seen)
        film.set_surfaces(depths, hits)
        assert not film.is_cancelled() and np.isclose(scene.bounds()[1, 2], 1, 1e-3)
        assert [(light.kind, light.color) for light in scene.lights()] == [(LightKind.POINT, (3, 3, 3))]
        assert np.allclose(scene.world().pixels * scene.world().color, [0, 0.5, 0])
"""


def test_an_engine_casts_rays_at_the_scene_and_delivers_its_pixels(tmp_path, monkeypatch, cards, settings):
    install(tmp_path, monkeypatch, CASTER)
    more = {"render.passes": ["depth", "normal", "crypto_object", "place"], "world.color": [0, 0.5, 0],
            "lights.add.lamp": {"type": "point", "position": [0, 0, 3], "intensity": 3}}
    picture = gesso.Renderer(cards, settings | more, engine="test").render()
    assert picture.color[32, 48] == approx([0.5, 0.25, 0, 1], abs=1e-3)
    assert picture["place"][0, 0] == approx([-2 + 1 / 64, 1 - 1 / 64], abs=1e-3)
    assert [picture["depth"][32, 48], picture["depth"][32, 80]] == approx([5, 4])
    assert picture["normal"][32, 80] == approx([0, 0, 1], abs=1e-3)
    assert picture.matte("правая").mean() * 8 == approx(0.5)


EFFECT = """
class Stamp(Engine):
    base, base_passes, preroll = "eevee", ["depth"], 1
    params = [Param("label", Type.TEXT, "?", initial="H"), Param("tones", Type.RAMP, "?",
                                                                 initial=[[0, "#000000"], [1, "#ffffff"]])]
    shaders = [Shader("copy", Kind.FULLSCREEN, fragment="copy.glsl", inputs={"source": Type.IMAGE}),
               Shader("stamp", Kind.PROCEDURAL, vertex="place.glsl", fragment="paint.glsl",
                      inputs={"paint": Type.BUFFER, "more": Type.IMAGE})]

    def view_realtime(self, frame):
        label, size = frame.create_text(frame.param_text("label"), 20)
        paint, more = frame.create_buffer([[0] * 4] * 2), frame.create_texture(Format.R32F, [[0, 0]])
        frame.update_buffer(paint, [frame.param_ramp("tones", 0.25)[0], frame.info.history, 0, 1], first=1)
        frame.update_texture(more, [[frame.base_pixels("depth")[32, 80, 0] * (size[0] > 8)]], left=1)
        frame.draw_fullscreen("copy", source=frame.base_texture())
        frame.draw_vertices("stamp", 3, 1, State.NONE, OWN_INSTANCE, paint=paint, more=more)
        frame.add_coverage([0, 1], 0, OWN_INSTANCE, 0.5, depth=2)
        for handle in label, paint, more:
            frame.free(handle)
"""


def test_an_effect_reads_its_base_and_draws_its_own_data(tmp_path, monkeypatch, cards, settings):
    install(tmp_path, monkeypatch, EFFECT, copy="void main() { color = texelFetch(source, ivec2(gl_FragCoord), 0); }",
            place="void main() { int n = gesso_vertex_number();"
                  "gl_Position = gesso_project(vec3(1 + n % 2, n / 2, -3)); }",
            paint="void main() { color = paint[1] + vec4(0, 0, texelFetch(more, ivec2(1, 0), 0).x, 0); }")
    picture = gesso.Renderer(cards, settings, engine="test").render()
    assert picture.color[32, 48] == approx([0.5, 0.25, 0, 1], abs=1e-3)
    assert picture.color[28, 100] == approx([0.25, 1, 4, 1], abs=1e-3)
    assert [picture["depth"][28, 100], picture["depth"][0, 1]] == approx([3, 2])
    assert picture.matte("test").sum() == approx(32 * 32 / 2 + 1, abs=3)
