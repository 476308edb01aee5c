import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import gesso


@pytest.fixture
def renderer(cards, settings):
    with gesso.Renderer(cards, settings) as opened:
        yield opened


def centre(matte):
    rows, columns = np.indices(matte.shape) + 0.5
    return np.average(columns, weights=matte) / 32 - 2, 1 - np.average(rows, weights=matte) / 32


def test_passes_are_arrays_that_outlive_the_renderer(renderer):
    picture = renderer.render()
    renderer.close()
    assert picture.color.shape == (64, 128, 4) and picture["depth"].shape == (64, 128)
    assert picture.color[32, 48] == approx([0.5, 0.25, 0, 1], abs=1e-3)
    assert picture["depth"][32, [48, 80, 0]] == approx([5, 4, 1e10], rel=1e-4)
    assert picture["normal"][32, 48] == approx([0, 0, 1], abs=1e-3)
    assert "depth" in picture and "position" not in picture
    with pytest.raises(KeyError, match="render.passes"):
        picture["position"]
    with pytest.raises(gesso.Error, match="closed"):
        renderer.render()


def test_mattes_go_by_name_and_ids_follow_the_specification(renderer):
    picture = renderer.render()
    assert 8 * picture.matte("правая").mean() == approx(0.5, abs=0.005)
    assert picture.matte("left", "правая") == approx(picture.color[..., 3], abs=0.01)
    assert 8 * picture.matte("paper", layer="material").mean() == approx(1.5, abs=0.01)
    assert gesso.matte_id("равнина") == 0x9623511e
    assert picture.id_map()[32, 48] == picture.ids()["left"] == gesso.matte_id("left")
    with pytest.raises(KeyError, match="lfet"):
        picture.matte("lfet")


def test_objects_and_the_camera_move(renderer):
    matrix = renderer.locate("left")
    matrix[:3, 3] = -1, 0.25, 0
    renderer.place("left", matrix)
    assert centre(renderer.render().matte("left")) == approx((-1, 0.25), abs=0.005)
    assert renderer.locate("tag")[:3, 3] == approx([-1, 2.25, 0])
    renderer.look_at(np.array([-1, 0, 5]), (-1, 0, 0))
    renderer.set("color.exposure", 1)
    assert centre(renderer.render().matte("left")) == approx((0, 0.25), abs=0.005)
    renderer.place("left", None)
    assert centre(renderer.render().matte("left")) == approx((0.5, 0), abs=0.005)


def test_the_display_has_the_view(renderer):
    renderer.set("color", {"view": "standard", "exposure": 1})
    renderer.set("render.size", (64, 32))
    renderer.render()
    assert renderer.display()[16, 24] == approx([255, 188, 0, 255], abs=1)


def test_a_mistake_is_explained_and_changes_nothing(renderer, cards):
    before = renderer.render().color
    for key, value, message in [("camera.hieght", 1, "height"), ("engine", "eve", "eevee"),
                                ("render.samples", -1, "samples")]:
        with pytest.raises(gesso.Error, match=message):
            renderer.set(key, value)
    with pytest.raises(gesso.Error, match="lfet"):
        renderer.place("lfet", np.identity(4))
    with pytest.raises(ValueError, match="last column"):
        renderer.place("left", renderer.locate("left").T)
    with pytest.raises(gesso.Error, match="gone.glb") as caught:
        renderer.load(cards.with_name("gone.glb"))
    assert caught.value.status == gesso.Status.FILE
    assert np.array_equal(renderer.render().color, before)
    assert renderer.info()["triangles"] == 4


def test_warnings_are_pythons(cards, settings):
    with pytest.warns(gesso.GessoWarning, match="nobody"):
        gesso.Renderer(cards, settings | {"objects": {"nobody": {"hide": True}}})


def test_renderers_take_turns_on_any_thread(renderer, cards, settings):
    other = gesso.Renderer(cards, settings, engine="clay")
    expected = [each.render().color for each in (renderer, other)] * 3
    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(lambda each: each.render().color, [renderer, other] * 3)), expected)


def test_a_changed_renderer_draws_what_a_new_one_does(cards):
    cards.write_text(cards.read_text().replace("KHR_materials_unlit", "unknown"))
    changed = gesso.Renderer(cards, {"render.size": [64, 64]})
    changed.place("left", np.identity(4))
    changed.render()
    changed.place("left", None)
    changed.set("camera.azimuth", -40)
    new = gesso.Renderer(cards, {"render.size": [64, 64], "camera.azimuth": -40})
    assert np.array_equal(changed.render().color, new.render().color)


def render_in_child(renderer, cards, settings):
    for attempt in renderer.render, lambda: gesso.Renderer(cards, settings):
        with pytest.raises(gesso.Error, match="spawn"):
            attempt()
    renderer.close()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_what_to_do_and_the_parent_goes_on(renderer, cards, settings):
    before = renderer.render().color
    child = multiprocessing.get_context("fork").Process(target=render_in_child, args=(renderer, cards, settings))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
    assert (renderer.render().color == before).all()


def test_a_scene_reads_outside_its_folder_only_below_a_root(cards, tmp_path):
    document = json.loads(cards.read_text()) | {"images": [{"uri": "../two cards.gltf"}]}
    upload = tmp_path / "upload" / "a.gltf"
    upload.parent.mkdir()
    upload.write_text(json.dumps(document))
    with pytest.raises(gesso.Error, match="scene.roots"):
        gesso.Renderer(upload)
    gesso.Renderer(upload, {"scene.roots": [tmp_path]}).close()
