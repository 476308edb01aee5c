"""Objects and materials that share a name. The camera of `settings` sees 4 by 2 m at 32 pixels to the metre."""
import json

import numpy as np
import pytest

import gesso
from test_builder import QUAD, SQUARE, area, middle_x, moved


@pytest.fixture
def twins(cards):
    """Unit squares at x = -1.5, -0.5 and 0.5. The last has the name that numbering would give to the second."""
    scene = json.loads(cards.read_text())
    scene["nodes"] = [{"name": name, "mesh": 0, "translation": [x, 0, 0]}
                      for name, x in (("twin", -1.5), ("twin", -0.5), ("twin.001", 0.5))]
    scene["scenes"] = [{"nodes": [0, 1, 2]}]
    path = cards.with_name("twin.gltf")
    path.write_text(json.dumps(scene))
    return path


@pytest.mark.parametrize("prefix", ["", "part/"])
def test_each_listed_object_can_be_edited_alone(twins, settings, prefix):
    with gesso.Renderer(None if prefix else twins, settings, engine="clay") as renderer:
        if prefix:
            renderer.add(twins, "part")
        first, second, third = (prefix + name for name in ("twin", "twin.002", "twin.001"))
        assert renderer.locate(second)[0, 3] == -0.5
        renderer.place(second, moved(1.5))
        renderer.set_vertices(second, SQUARE[[0, 1, 2, 0, 2, 3]] / 2)
        picture = renderer.render()
        for name, x, size in (first, -1.5, 1), (second, 1.5, 0.25), (third, 0.5, 1):
            assert (middle_x(picture.matte(name)), area(picture.matte(name))) == pytest.approx((x, size), abs=0.01)
        renderer.set(f'objects."{second}".hide', True)
        assert set(renderer.render().ids()) == {first, third}
        with pytest.raises(gesso.Error, match="has no object"):
            renderer.place(prefix + "twin.003", None)


def test_a_part_of_the_profile_is_numbered_after_the_main_files_objects(twins, cards, settings):
    with gesso.Renderer(twins, settings | {"scene.add.twin.file": cards}, engine="clay") as renderer:
        renderer.place("twin.003", moved(0, 1))
        assert renderer.locate("twin/left")[:2, 3].tolist() == [-0.5, 1]
        assert renderer.locate("twin")[:2, 3].tolist() == [-1.5, 0]


def test_a_new_part_never_takes_an_objects_name(twins, settings):
    with gesso.Renderer(twins, settings, engine="clay") as renderer:
        renderer.add_mesh("part/twin", SQUARE, QUAD)
        for name in "twin", "twin.002", "part":
            with pytest.raises(gesso.Error, match="has an object .* already"):
                renderer.add(twins, name)
        assert renderer.add(twins) == "twin.003"


def test_a_rule_for_a_numbered_material_changes_only_that_one(cards, settings):
    with gesso.Renderer(None, settings, engine="tracer") as renderer:
        renderer.add(cards, "a", moved(-1))
        renderer.add_mesh("paper", SQUARE, QUAD, moved(1), unlit=True)
        renderer.set('materials."paper.001".base_color', [0, 0, 1])
        color = renderer.render().color
        assert color[32, [16, 96], :3] == pytest.approx(np.array([[0.5, 0.25, 0], [0, 0, 1]]), abs=0.01)


def test_lights_links_and_cameras_take_numbered_names(settings):
    builder = gesso.Builder()
    square = builder.mesh(SQUARE, QUAD, material=builder.material("white", base_color=1, specular=0))
    for x in -1, 1:
        builder.object("wall", square, matrix=moved(x))
        builder.object("sun", light=gesso.Light("directional", 0))
        builder.object("eye", camera=gesso.Camera(height=2), matrix=moved(0, 0, 3 + x))
    with gesso.Renderer(None, {"render": settings["render"], "world.color": [0, 0, 0]}, engine="tracer") as renderer:
        renderer.add(builder, "a")
        renderer.set('lights.edit."a/sun.001"', {"intensity": np.pi, "objects": ["a/wall.001"]})
        renderer.set("camera.name", "a/eye.001")
        picture = renderer.render()
    assert picture.color[32, [32, 96], 0] == pytest.approx([0, 1], abs=0.02)
    assert picture["depth"][32, 96] == pytest.approx(4)


def test_a_rule_outlasts_the_part_that_it_names(settings):
    with gesso.Renderer(None, settings, engine="clay") as renderer:
        renderer.add_mesh("a", SQUARE, QUAD)
        renderer.set("objects.a.hide", True)
        renderer.remove("a")
        renderer.add_mesh("a", SQUARE, QUAD)
        renderer.add_mesh("b", SQUARE, QUAD)
        assert set(renderer.render().ids()) == {"b"}
        renderer.set("objects.a", None)
        assert set(renderer.render().ids()) == {"a", "b"}


def test_a_wrong_name_gets_advice(cards, settings):
    with gesso.Renderer(None, settings, engine="clay") as renderer:
        renderer.add(cards, "pair")
        picture = renderer.render()
        with pytest.raises(gesso.Error, match="nearest is 'materials.paper.base_color'"):
            renderer.set("materials.paper.color", [1, 0, 0])
    for name, advice in ("pair", 'layer="asset"'), ("paper", 'layer="material"'), ("pair/lift", "pair/left"):
        with pytest.raises(KeyError, match=advice):
            picture.matte(name)
