"""Scenes that are built in memory. The camera of `settings` sees 4 by 2 m at 32 pixels to the metre."""
import math

import numpy as np
import pytest

import gesso

PIXELS_PER_METRE = 32
SQUARE = np.array([[-.5, -.5, 0], [.5, -.5, 0], [.5, .5, 0], [-.5, .5, 0]])
QUAD = [[0, 1, 2, 3]]


def moved(x, y=0, z=0):
    matrix = np.identity(4)
    matrix[:3, 3] = x, y, z
    return matrix


def area(coverage):
    return coverage.sum() / PIXELS_PER_METRE ** 2


def middle_x(coverage):
    return np.average(np.arange(128) + 0.5, weights=coverage.sum(axis=0)) / PIXELS_PER_METRE - 2


@pytest.fixture
def renderer(settings):
    with gesso.Renderer(None, settings, engine="clay") as empty:
        yield empty


def alpha(renderer, frame=1):
    return renderer.render(frame).color[:, :, 3]


def test_polygons_may_have_different_numbers_of_corners(renderer):
    house = [*SQUARE, [0, 1, 0]]
    renderer.add_mesh("house", house, [[0, 1, 2, 3], [3, 2, 4]], moved(1, -0.25))
    assert area(renderer.render().matte("house")) == pytest.approx(1.25, abs=0.01)
    renderer.set_vertices("house", np.array(house) / 2)
    assert area(alpha(renderer)) == pytest.approx(1.25 / 4, abs=0.01)
    renderer.remove("house")
    assert area(alpha(renderer)) == 0


def test_a_curve_with_widths_is_a_tube(renderer):
    builder = gesso.Builder()
    builder.object("tube", builder.curves([[-1, 0, 0], [0, 0, 0], [1, 0, 0]], [3], widths=[0.5, 0.3, 0.1]))
    renderer.add(builder)

    # An octagon with the circle's mean width is between 5.2 % narrower and 2.6 % wider than the circle.
    assert area(alpha(renderer)) == pytest.approx(2 * 0.3, rel=0.055)


def test_curves_without_widths_are_separate_lines(renderer):
    builder = gesso.Builder()
    builder.object("lines", builder.curves([[-1, .5, 0], [1, .5, 0], [-1, -.5, 0], [1, -.5, 0]], [2, 2]))
    renderer.add(builder)
    renderer.set("render.line_width", 2)
    assert alpha(renderer)[:, 64].sum() == pytest.approx(2 * 2, abs=0.2)
    assert alpha(renderer)[24:40].sum() == 0


def test_points_with_widths_are_balls(renderer):
    builder = gesso.Builder()
    builder.object("balls", builder.points([[-1, 0, 0], [1, 0, 0]], widths=[1, 0.5]))
    renderer.add(builder)
    coverage = alpha(renderer)
    assert area(coverage[:, :64]) == pytest.approx(math.pi * 0.5 ** 2, rel=0.06)
    assert area(coverage[:, 64:]) == pytest.approx(math.pi * 0.25 ** 2, rel=0.06)


def test_an_instancer_puts_its_copies_inside_its_parent(renderer):
    builder = gesso.Builder()
    square = builder.mesh(SQUARE / 2, QUAD)
    parent = builder.object("parent", matrix=moved(0.5))
    builder.object("row", square, parent=parent, instances=[moved(-1), moved(0), moved(1)])
    builder.object("nothing", square, instances=np.empty((0, 4, 4)), matrix=moved(-1.5))
    renderer.add(builder, "part")
    picture = renderer.render()
    assert area(picture.color[:, :, 3]) == pytest.approx(3 * 0.25, abs=0.01)
    assert middle_x(picture.matte("part/row")) == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("engine", ["eevee", "tracer"])
@pytest.mark.parametrize("light, irradiance", [
    (gesso.Light("directional", 2), 2),
    (gesso.Light("point", 8), 8 / 2 ** 2),
    (gesso.Light("spot", 8, cone=(60, 90)), 8 / 2 ** 2),
    (gesso.Light("rect", 800, dimensions=(0.1, 0.1)), 800 * 0.1 * 0.1 / 2 ** 2),
])
def test_a_light_shines_along_its_objects_minus_z(settings, engine, light, irradiance):
    builder = gesso.Builder()
    builder.object("wall", builder.mesh(SQUARE * 4, QUAD, material=builder.material("m", base_color=0.5, specular=0)))
    builder.object("lamp", light=light, matrix=moved(0, 0, 2))
    with gesso.Renderer(None, settings | {"world.color": [0, 0, 0]}, engine=engine) as renderer:
        renderer.add(builder)
        assert renderer.render().color[30:34, 62:66, :3].mean() == pytest.approx(0.5 * irradiance / math.pi, rel=0.03)


@pytest.mark.parametrize("camera", [gesso.Camera(height=4), gesso.Camera(fov=90)])
def test_a_parts_camera_is_used(settings, camera):
    builder = gesso.Builder()
    builder.object("square", builder.mesh(SQUARE * 2, QUAD))
    builder.object("eye", camera=camera, matrix=moved(0, 0, 2))
    with gesso.Renderer(None, {"render": settings["render"]}, engine="clay") as renderer:
        renderer.add(builder)
        picture = renderer.render()
    assert picture.color[:, :, 3].sum() == pytest.approx(32 * 32, rel=0.01)  # The square has half of the 64 rows.
    assert picture["depth"][32, 64] == pytest.approx(2)


def test_a_texture_lies_on_its_uv_set_and_multiplies_its_factor(settings):
    red_and_green = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + bytes([128, 0, 0, 129, 0, 128, 0, 129])
    builder = gesso.Builder()
    paint = builder.material("paint", unlit=True, base_color=gesso.Texture(red_and_green, 0.5, uv_set=3))
    attributes = {"TEXCOORD_0": [[0.25, 0.5]] * 4, "TEXCOORD_3": [[0.75, 0.5]] * 4}
    builder.object(None, builder.mesh(SQUARE, QUAD, material=paint, attributes=attributes))
    with gesso.Renderer(None, settings, engine="tracer") as renderer:
        renderer.add(builder)
        assert renderer.render().color[32, 64] == pytest.approx([0, 0.5, 0, 1], abs=0.005)


def test_an_object_moves_and_turns_evenly_between_its_times(renderer):
    turned = [[0, -3, 0, 2], [3, 0, 0, 0], [0, 0, 3, 0], [0, 0, 0, 1]]  # By 90 degrees about z, and 3 times as large.
    builder = gesso.Builder()
    builder.object("arm", matrix=[np.identity(4), turned], times=[0, 1])
    renderer.add(builder, "part", offset=2)
    cosine, sine, scale = math.cos(math.pi / 8), math.sin(math.pi / 8), 1.5
    expected = [[scale * cosine, -scale * sine, 0, 0.5], [scale * sine, scale * cosine, 0, 0], [0, 0, scale, 0]]
    assert renderer.locate("part/arm", 1 + 2 + 6)[:3] == pytest.approx(np.array(expected))
    assert renderer.locate("part/arm", 99) == pytest.approx(np.array(turned))


def test_vertices_move_in_straight_lines_between_their_times(renderer):
    builder = gesso.Builder()
    builder.object(None, builder.mesh([SQUARE / 2, SQUARE * 1.5], QUAD, times=[0, 1]))
    renderer.add(builder)
    for frame, side in (13, 1), (1, 0.5), (99, 1.5), (7, 0.75):
        assert area(alpha(renderer, frame)) == pytest.approx(side ** 2, abs=0.01)


@pytest.mark.parametrize("engine", ["clay", "tracer"])
def test_the_topology_changes_at_the_end_of_a_span(settings, engine):
    builder = gesso.Builder()
    builder.object(None, builder.mesh(SQUARE, [[0, 1, 2]], span=(0, 0.5)), builder.mesh(SQUARE, QUAD, span=(0.5, 1)))
    with gesso.Renderer(None, settings, engine=engine) as renderer:
        renderer.add(builder)
        for frame, expected in (12, 0.5), (13, 1), (25, 0), (1, 0.5):
            assert area(alpha(renderer, frame)) == pytest.approx(expected, abs=0.01)


def test_parts_without_names_are_numbered(renderer, cards):
    assert [renderer.add(cards) for _ in range(3)] == ["two cards", "two cards.001", "two cards.002"]
    with pytest.raises(gesso.Error, match="added already"):
        renderer.add(cards, "two cards.001")


def test_every_input_of_a_rule_is_one_of_a_built_material():
    gesso.Builder().material("m", **dict.fromkeys(gesso._builder._number_inputs(), 1))


def test_a_hex_colour_is_srgb(settings):
    builder = gesso.Builder()
    builder.object("wall", builder.mesh(SQUARE, QUAD, material=builder.material("m", base_color="#ff80ff", specular=0)))
    builder.object("sun", light=gesso.Light("directional", color="#ffff80"))
    with gesso.Renderer(None, settings | {"world.color": [0, 0, 0]}, engine="tracer") as renderer:
        renderer.add(builder)
        assert renderer.render().color[32, 64, :3] == pytest.approx([1, 0.2159, 0.2159], rel=0.02)


def test_a_ball_has_40_vertices_and_a_tube_8_for_each_of_its_curves(renderer):
    builder = gesso.Builder()
    builder.object("balls", builder.points(SQUARE, 0.1))
    builder.object("tube", builder.curves(SQUARE, [4], 0.1))
    renderer.add(builder, "part")
    renderer.set_vertices("part/balls", np.zeros((4 * 40, 3)))
    renderer.set_vertices("part/tube", np.zeros((4 * 8, 3)))


@pytest.mark.parametrize("build, error, message", [
    (lambda builder: builder.mesh(SQUARE, [[0, 1, 4]]), gesso.Error, "an index is 4"),
    (lambda builder: builder.mesh(SQUARE, [[0, 1, -1]]), ValueError, "not negative"),
    (lambda builder: builder.mesh(SQUARE[:, :2], QUAD), ValueError, "shape"),
    (lambda builder: builder.mesh(SQUARE, QUAD, attributes={"NORMAL": SQUARE[:3]}), ValueError, "each of 4"),
    (lambda builder: builder.mesh([SQUARE], QUAD, times=[0, 1]), ValueError, "2 times"),
    (lambda builder: builder.curves(SQUARE, [2, 3]), gesso.Error, "take 5 vertices"),
    (lambda builder: builder.material("m", roughnes=1), gesso.Error, "nearest is 'roughness'"),
    (lambda builder: builder.material("m", emission=1e300), gesso.Error, "finite"),
    (lambda builder: builder.material("m", base_color=gesso.Texture("gone.png")), gesso.Error, "gone.png"),
    (lambda builder: builder.material("m", roughness=5), gesso.Error, "'roughness' must be from 0 to 1, not 5"),
    (lambda builder: builder.material("m", base_color=[1, 1, -1]), gesso.Error, "'base_color' must be from 0"),
    (lambda builder: builder.material("m", alpha_cutoff=2), gesso.Error, "alpha_cutoff must be from 0 to 1"),
    (lambda builder: builder.material("m", base_color=[1, 0, 0, 1]), ValueError, "base_color needs .* 3 linear"),
    (lambda builder: builder.material("m", base_color="red"), ValueError, "#rrggbb\", not 'red'"),
    (lambda builder: builder.material("m", roughness=[1, 0, 0]), ValueError, "roughness needs one number"),
    (lambda builder: builder.points(SQUARE, [1, 2]), ValueError, "widths needs .* each of 4 vertices"),
    (lambda builder: builder.points(SQUARE, span=1), ValueError, "span needs 2 numbers"),
    (lambda builder: builder.points(SQUARE, attributes={"COLOR_0": np.uint8([[200, 30, 30]] * 4)}), gesso.Error,
     "from 0 to 1, not 200"),
    (lambda builder: builder.points(SQUARE, material="red"), TypeError, "material needs the handle"),
    (lambda builder: builder.points(SQUARE, material=gesso.Builder().material("m")), ValueError, "another builder"),
    (lambda builder: builder.object("o", gesso.Builder().points(SQUARE)), ValueError, "another builder"),
    (lambda builder: builder.object("o", parent=gesso.Builder().object("p")), ValueError, "another builder"),
    (lambda builder: builder.object("o", builder.material("m")), TypeError, "for the geometry"),
    (lambda builder: builder.object("o", parent="p"), TypeError, "parent needs the handle"),
    (lambda builder: builder.object("o", gesso.Handle("geometry", 1, builder)), gesso.Error, "that doesn't exist"),
    (lambda builder: builder.object("o", parent=gesso.Handle("object", 1, builder)), gesso.Error, "no object 1"),
    (lambda builder: builder.object("o", light=gesso.Light("spot", cone=(1, 2, 3))), ValueError, "cone needs 2"),
    (lambda builder: builder.object("o", matrix=moved(1).T), ValueError, "last row"),
    (lambda builder: builder.object("o", light=gesso.Light("point", -1)), gesso.Error, "light of 'o'"),
    (lambda builder: builder.object("o", camera=gesso.Camera(fov=180)), gesso.Error, "camera of 'o'"),
])
def test_bad_input_is_refused_with_its_reason(build, error, message):
    with pytest.raises(error, match=message):
        build(gesso.Builder())
