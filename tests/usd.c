/* USD stages, whose right pictures follow from the schemas. */
#include "tests/support/pictures.h"

#include <string.h>

#define FLAT                                                                                                           \
    "engine: workbench\nengines: {workbench: {lighting: flat, cavity: false, shadows: false, outline: false}}\n"
#define LIT "engine: eevee\nworld: {color: null, studio: false}\nrender: {transparent: true}\n"
#define MOVE(where) "double3 xformOp:translate" where "\nuniform token[] xformOpOrder = ['xformOp:translate']\n"
#define BOUND "(prepend apiSchemas = ['MaterialBindingAPI'])"

static const char *write_stage(const char *path, const char *header, const char *body)
{
    if (!exists(build_path("gesso-usd")))
        skip("Gesso is built without OpenUSD");
    return write_text(path, text("#usda 1.0\n(\nmetersPerUnit = 1\n%s\n)\n%s\n", header, body));
}

static const char *stage(const char *body)
{
    return write_stage("a.usda", "", body);
}

/* A square from (x, y) to (x + side, y + side). */
static const char *card(const char *name, double x, double y, double side, const char *more)
{
    return text("def Mesh '%s' " BOUND " {\nuniform token subdivisionScheme = 'none'\nint[] faceVertexCounts = [4]\n"
                "int[] faceVertexIndices = [0, 1, 2, 3]\n"
                "point3f[] points = [(%g, %g, 0), (%g, %g, 0), (%g, %g, 0), (%g, %g, 0)]\n%s\n}\n",
                name, x, y, x + side, y, x + side, y + side, x, y + side, more);
}

/* A material /paint without gloss, and a card that fills the view with it. */
static const char *painted_wall(const char *inputs, const char *shaders, const char *uvs)
{
    return text(
        "%sdef Material 'paint' {\ntoken outputs:surface.connect = </paint/surface.outputs:surface>\n"
        "def Shader 'surface' {\nuniform token info:id = 'UsdPreviewSurface'\nfloat inputs:ior = 1\n"
        "float inputs:roughness = 1\n%s\ntoken outputs:surface\n}\n%s\n}\n",
        card("wall", -1, -1, 2,
             text("rel material:binding = </paint>\ntexCoord2f[] primvars:st = %s (interpolation = 'vertex')", uvs)),
        inputs, shaders);
}

#define UNIT_UVS "[(0, 0), (1, 0), (1, 1), (0, 1)]"
#define GLOWS                                                                                                          \
    "color3f inputs:diffuseColor = (0, 0, 0)\ncolor3f inputs:emissiveColor.connect = </paint/image.outputs:rgb>"

#define READS_UVS "float2 inputs:st.connect = </paint/uv.outputs:result>\n"

/* A texture /paint/image, and a reader /paint/uv of the primvar st. */
static const char *image_node(const char *file, const char *more)
{
    return text("def Shader 'image' {\nuniform token info:id = 'UsdUVTexture'\nasset inputs:file = @%s@\n%s\nfloat3 "
                "outputs:rgb\nfloat outputs:g\n}\n"
                "def Shader 'uv' {\nuniform token info:id = 'UsdPrimvarReader_float2'\nstring inputs:varname = 'st'\n"
                "float2 outputs:result\n}\n",
                file, more);
}

/* Red above green. */
static void write_texture(const char *path)
{
    need_program("oiiotool");
    RUN("oiiotool --pattern constant:color=0,1,0 32x32 3 --fill:color=1,0,0 32x16+0+0 -d uint8 -o '%s'", path);
}

TEST(a_concave_face_keeps_its_area_and_a_hole_is_left_out)
{
    const char *path = stage(
        "def Mesh 'ell' {\nuniform token subdivisionScheme = 'none'\nuniform token orientation = 'leftHanded'\n"
        "int[] faceVertexCounts = [6, 3]\nint[] holeIndices = [1]\nint[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 0, 1, "
        "2]\n"
        "point3f[] points = [(0.8, 0, 0), (0, 0, 0), (0, 0.8, 0), (-0.8, 0.8, 0), (-0.8, -0.8, 0), (0.8, -0.8, 0)]\n}");
    CHECK_NEAR(area(draw(load(path, FLAT), 1)), 3 * 0.64, 0.01);
}

TEST(implicit_shapes_have_the_outlines_of_their_schemas)
{
    const struct {
        const char *prim;
        double area;
    } shapes[] = {{"Sphere 'a' {\ndouble radius = 0.5", G_PI / 4},
                  {"Cube 'a' {\ndouble size = 0.5", 0.25},
                  {"Cylinder 'a' {\ndouble radius = 0.25\ndouble height = 1\nuniform token axis = 'X'", 0.5},
                  {"Cone 'a' {\ndouble radius = 0.5\ndouble height = 1\nuniform token axis = 'Y'", 0.5},
                  {"Capsule 'a' {\ndouble radius = 0.25\ndouble height = 1\nuniform token axis = 'Y'", 0.5 + G_PI / 16},
                  {"Plane 'a' {\ndouble width = 1\ndouble length = 0.5", 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        CHECK_NEAR(area(draw(load(stage(text("def %s\n}", shapes[i].prim)), FLAT), 1)), shapes[i].area, 0.006);
}

/* The limit of the centre of a cube's face is at 68/81 of its distance. */
TEST(the_profile_chooses_the_level_of_subdivision)
{
    const char *path =
        stage("def Mesh 'cube' {\nint[] faceVertexCounts = [4, 4, 4, 4, 4, 4]\n"
              "int[] faceVertexIndices = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]\n"
              "point3f[] points = [(-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1), (-1, -1, 1), (1, -1, 1), (-1, "
              "1, 1), (1, 1, 1)]\n}");
    json_t *report = parse_json(RUN("gesso info %s --json -s scene.usd.subdivision=1", path));
    CHECK(json_integer_value(json_at(report, "triangles")) == 48);
    CHECK_NEAR(json_number_value(json_at(report, "bounds/max/0")), 68 / 81.0, 1e-6);
}

TEST(the_profile_chooses_variants_purposes_and_a_mask)
{
    const char *path =
        stage(text("def Xform 'prop' (variants = {string size = 'small'}\nprepend variantSets = 'size') {\n"
                   "variantSet 'size' = {\n'small' {\n%s}\n'large' {\n%s}\n}\n}\n%s",
                   card("shape", 0, 0, 0.25, ""), card("shape", 0, 0, 0.5, ""),
                   card("stand_in", -1, -1, 1, "uniform token purpose = 'proxy'")));
    gesso_renderer *renderer = load(path, FLAT);
    CHECK_NEAR(area(draw(renderer, 1)), 0.0625, 0.003);
    CHECK(gesso_renderer_set(renderer, "scene.usd", "{variants: {'/pr*': {size: large}}, purposes: [default, proxy]}"));
    CHECK_NEAR(area(draw(renderer, 1)), 1.25, 0.02);
    CHECK(gesso_renderer_set(renderer, "scene.usd.mask", "/prop"));
    CHECK_NEAR(area(draw(renderer, 1)), 0.25, 0.003);
    CHECK_FAILS(1, "it has large, small", "gesso info %s -s 'scene.usd.variants={/prop: {size: huge}}'", path);
}

TEST(a_rule_for_a_group_holds_for_its_instances_and_an_asset_is_the_nearest_component)
{
    const char *path =
        stage(text("class Xform 'model' {\n%s}\ndef Xform 'set' (kind = 'assembly') {\n"
                   "def 'a' (instanceable = true\nkind = 'component'\nreferences = </model>) {\n}\n"
                   "def Xform 'b' (instanceable = true\nreferences = </model>) {\n" MOVE(" = (-0.75, 0, 0)") "}\n}",
                   card("shape", 0, 0, 0.5, "")));
    CHECK_NEAR(center(draw(load(path, FLAT "objects: {/set/a: {hide: true}}"), 1), 0), -0.5, 0.003);
    RUN("gesso render %s -e clay -s 'render={size: [64, 64], passes: [crypto_object, crypto_asset]}' -o a.exr", path);
    CHECK_HAS(RUN("gesso matte a.exr --layer CryptoObject --list"), "/set/b/shape");
    CHECK_HAS(RUN("gesso matte a.exr --layer CryptoAsset --list"), "/set/a\n");
}

TEST(instances_take_the_display_colours_of_their_instancer)
{
    const char *path =
        stage(text("def PointInstancer 'all' {\nrel prototypes = [</all/one>]\nint[] protoIndices = [0, 0]\n"
                   "point3f[] positions = [(-0.75, 0, 0), (0.25, 0, 0)]\n"
                   "color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 0.5)] (interpolation = 'vertex')\n%s}",
                   card("one", 0, 0, 0.5, "")));
    image frame = draw(load(path, FLAT), 1);
    CHECK_RGB(at(frame, -0.5, 0.25), 1, 0, 0, 0.005);
    CHECK_RGB(at(frame, 0.5, 0.25), 0, 0, 0.5, 0.005);
}

/* A change of visibility is more than one scene can hold, so the second stage is read a frame at a time. */
TEST(a_frame_is_a_time_code_whether_or_not_the_whole_shot_is_sent_at_once)
{
    const char *slides = card("card", 0, 0, 0.25, MOVE(".timeSamples = {1001: (-0.8, 0, 0), 1009: (0, 0, 0)}"));
    const char *blinks =
        card("other", -1, -1, 0.5, "token visibility.timeSamples = {1001: 'invisible', 1008: 'inherited'}");
    for (int is_streamed = 0; is_streamed < 2; is_streamed++) {
        const char *path = stage(text("%s%s", slides, is_streamed ? blinks : ""));
        gesso_renderer *renderer = load(path, FLAT "render: {shutter: 1}");
        CHECK_NEAR(area(draw(renderer, 1009)), 0.0625 + 0.25 * is_streamed, 0.008);
        image frame = draw(renderer, 1005);
        CHECK_NEAR(center(frame, 0), -0.4 + 0.125, 0.004);
        CHECK_NEAR(at(frame, -0.4, 0.125)[3], 0.5, 0.15);
        CHECK_NEAR(difference(frame, draw(load(path, FLAT "render: {shutter: 1}"), 1005)), 0, 0);
        const char *placed = text(FLAT "scene: {add: {late: {file: %s, offset: 2}}}", path);
        CHECK_NEAR(center(draw(load(NULL, placed), 1007), 0), -0.4 + 0.125, 0.004);
    }
}

TEST(a_movie_has_the_range_and_the_rate_of_its_stage)
{
    need_program("ffprobe");
    write_stage("a.usda", "startTimeCode = 101\nendTimeCode = 105\ntimeCodesPerSecond = 25", card("card", 0, 0, 1, ""));
    RUN("gesso render a.usda -e clay -s 'render.size=[32, 32]' -o a.mp4");
    CHECK_HAS(RUN("ffprobe -v error -show_entries stream=r_frame_rate,nb_frames -of csv a.mp4"), "25/1,5");
}

TEST(a_texture_is_black_outside_and_is_turned_as_its_transform_says)
{
    write_texture("a.tga");
    image frame = draw(
        load(stage(painted_wall(GLOWS, image_node("a.tga", READS_UVS), "[(0, 0), (2, 0), (2, 1), (0, 1)]")), LIT), 1);
    CHECK_RGB(at(frame, -0.5, 0.5), 1, 0, 0, 0.01);
    CHECK_RGB(at(frame, 0.5, 0.5), 0, 0, 0, 0.01);

    /* A quarter turn takes (s, t) to (-t, s), so t rises to the right. */
    const char *turned = text(
        "%sdef Shader 'turn' {\nuniform token info:id = 'UsdTransform2d'\nfloat inputs:rotation = 90\n"
        "float2 inputs:in.connect = </paint/uv.outputs:result>\nfloat2 inputs:translation = (1, 0)\nfloat2 "
        "outputs:result\n}",
        image_node("a.tga",
                   "float2 inputs:st.connect = </paint/turn.outputs:result>\nfloat4 inputs:bias = (0, 0, 0.25, 0)"));
    frame = draw(load(stage(painted_wall(GLOWS, turned, UNIT_UVS)), LIT), 1);
    CHECK_RGB(at(frame, 0.5, -0.5), 1, 0, 0.25, 0.01);
    CHECK_RGB(at(frame, -0.5, 0.5), 0, 1, 0.25, 0.01);
}

TEST(a_texture_whose_coordinates_are_not_connected_is_read_at_one_point)
{
    const char *far_uvs = "[(-9, -9), (9, -9), (9, 9), (-9, 9)]";
    write_texture("a.png");
    image frame = draw(load(stage(painted_wall(GLOWS, image_node("a.png", ""), far_uvs)), LIT), 1);
    CHECK_RGB(at(frame, -0.5, -0.5), 0, 1, 0, 0.01);
    CHECK_RGB(at(frame, 0.5, 0.5), 0, 1, 0, 0.01);
    const char *near_the_top = image_node("a.png", "float2 inputs:st = (0.5, 0.9)");
    frame = draw(load(stage(painted_wall(GLOWS, near_the_top, far_uvs)), LIT), 1);
    CHECK_RGB(at(frame, -0.5, -0.5), 1, 0, 0, 0.01);
}

TEST(opacity_comes_from_any_channel_and_a_missing_tile_shows_the_fallback)
{
    write_texture("a.1002.png");
    const char *path =
        stage(painted_wall("float inputs:opacity.connect = </paint/image.outputs:g>",
                           image_node("a.<UDIM>.png", READS_UVS "float4 inputs:fallback = (0, 0.25, 0, 1)"),
                           "[(0, 0), (2, 0), (2, 1), (0, 1)]"));
    image frame = draw(load(path, LIT), 1);
    CHECK_NEAR(at(frame, -0.5, 0.5)[3], 0.25, 0.01);
    CHECK_NEAR(at(frame, 0.5, 0.5)[3], 0, 0.01);
    CHECK_NEAR(at(frame, 0.5, -0.5)[3], 1, 0.01);
}

/* A square of side 2 at a distance of 1 has a form factor of 4 atan(1 / sqrt(2)) / (pi sqrt(2)). */
TEST(a_rect_light_has_its_radiance_and_grows_with_its_scale)
{
    const char *wall = painted_wall("color3f inputs:diffuseColor = (0.5, 0.5, 0.5)", "", UNIT_UVS);
    double expected = 4 * atan(1 / G_SQRT2) / (G_PI * G_SQRT2);
    for (int is_normalized = 0; is_normalized < 2; is_normalized++) {
        const char *path =
            stage(text("%sdef RectLight 'panel' {\nfloat inputs:intensity = 2\nbool inputs:normalize = %d\n"
                       "double3 xformOp:translate = (0, 0, 1)\nfloat3 xformOp:scale = (2, 2, 2)\n"
                       "uniform token[] xformOpOrder = ['xformOp:translate', 'xformOp:scale']\n}",
                       wall, is_normalized));
        CHECK_NEAR(at(draw(load(path, LIT), 1), 0, 0)[0], expected / (is_normalized ? 4 : 1), 0.02);
    }
}

/* The wall faces +z. A dome that is turned by 90 degrees about x has its top there. */
TEST(a_tilted_dome_lights_the_scene_unless_the_profile_has_a_world)
{
    write_texture("sky.png");
    const char *path =
        stage(text("%sdef DomeLight 'sky' {\nasset inputs:texture:file = @sky.png@\nfloat inputs:intensity = 2\n"
                   "float xformOp:rotateX = 90\nuniform token[] xformOpOrder = ['xformOp:rotateX']\n}",
                   painted_wall("color3f inputs:diffuseColor = (0.5, 0.5, 0.5)", "", UNIT_UVS)));
    CHECK_RGB(at(draw(load(path, LIT), 1), 0, 0), 1, 0, 0, 0.04);
    CHECK_RGB(at(draw(load(path, "engine: eevee\nworld: {color: [0, 0, 1]}"), 1), 0, 0), 0, 0, 0.5, 0.02);
}

TEST(layers_and_textures_outside_the_stages_folder_are_refused)
{
    write_texture("secret.png");
    write_stage("secret.usda", "", card("card", 0, 0, 1, ""));
    write_stage("upload/layer.usda", "subLayers = [@../secret.usda@]", "");
    write_stage("upload/texture.usda", "", painted_wall(GLOWS, image_node("../secret.png", ""), UNIT_UVS));
    RUN("ln -s ../secret.usda upload/link.usda");
    write_stage("upload/linked.usda", "", "def 'a' (references = @link.usda@</card>) {\n}");
    for (const char *const *name = (const char *[]){"layer", "texture", "linked", NULL}; *name; name++) {
        CHECK_FAILS(1, "--root", "gesso info upload/%s.usda", *name);
        RUN("gesso info upload/%s.usda --root .", *name);
    }
    CHECK_FAILS(2, "secret.png", "gesso render upload/texture.usda --root . -o secret.png");
}

TEST(a_broken_stage_costs_only_itself_and_what_is_not_drawn_is_named)
{
    write_stage("all/a.usda", "", "def Mesh {");
    write_stage("all/b.usda", "subLayers = [@lost.usda@]",
                text("def Volume 'smoke' {\n}\ndef Mesh 'torn' {\nint[] faceVertexCounts = [3]\nint[] "
                     "faceVertexIndices = [0, 1, 9]\n"
                     "point3f[] points = [(0, 0, 0)]\n}\n%s",
                     card("card", 0, 0, 1, "")));
    write_text("all/c d.USDA", text("\xEF\xBB\xBF#usda 1.0\r\n%s", card("card", 0, 0, 1, "")));
    outcome result = shell("gesso render all -e clay -s 'render.size=[16, 16]' -o '{scene}.png'");
    CHECK(result.status == 1 && !exists("a.png") && exists("b.png") && exists("c d.png"));
    for (const char *const *part =
             (const char *[]){"all/a.usda", "lost.usda", "the volume /smoke", "/torn is left out", NULL};
         *part; part++)
        CHECK_HAS(result.errors, *part);
}

TEST(the_delegate_follows_edits_and_gives_its_outputs_and_settings)
{
    stage("");
    need_program("xvfb-run");
    if (!exists(build_path("openusd/bin/python")))
        skip("it needs the Python of the OpenUSD that scripts/build fetches");
    RUN("PXR_PLUGINPATH_NAME='%s' xvfb-run -a '%s' -B '%s'", build_path(".libs/gesso-1/hydra"),
        build_path("openusd/bin/python"), source_path("tests/hydra_session.py"));
}
