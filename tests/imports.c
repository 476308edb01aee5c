/* What OBJ, PLY, STL, FBX, Collada and 3MF files have in common, and those that come through Assimp. */
#include "tests/support/pictures.h"

#include <string.h>

#define TEST_MODELS "/usr/share/assimp/models"
#define ALBEDO                                                                                                         \
    "engine: workbench\nengines: {workbench: {lighting: flat, color_by: texture, cavity: false, shadows: false, "      \
    "outline: false}}\n"

static const char *write_card(const char *folder, const char *material)
{
    write_text(text("%s/my card.mtl", folder), text("newmtl paint\n%s\n", material));
    return write_text(text("%s/card.OBJ", folder), "\xEF\xBB\xBFmtllib my card.mtl\r\no card\r\nusemtl paint\r\n"
                                                   "v -1 -1 0\r\nv 1 -1 0\r\nv 1 1 0\r\nv -1 1 0\r\nvt 0 0\r\nvt 1 "
                                                   "0\r\nvt 1 1\r\nvt 0 1\r\nf 1/1 2/2 3/3 4/4\r\n");
}

/* Red above green. */
static void write_texture(const char *path)
{
    need_program("oiiotool");
    RUN("mkdir -p \"$(dirname '%s')\" && oiiotool --pattern constant:color=0,1,0 8x8 3 --fill:color=1,0,0 8x4+0+0 -d "
        "uint8 -o '%s'",
        path, path);
}

static void check_size(const char *arguments, double x, double y, double z)
{
    json_t *bounds = json_at(parse_json(RUN("gesso info --json %s", arguments)), "bounds");
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(json_number_value(json_at(bounds, text("max/%d", i))) -
                       json_number_value(json_at(bounds, text("min/%d", i))),
                   ((double[]){x, y, z})[i], 1e-5);
}

TEST(an_obj_has_the_colour_of_its_material)
{
    CHECK_RGB(at(draw(load(write_card(".", "Kd 0.8 0.4 0.1"), ALBEDO), 1), 0, 0), 0.8, 0.4, 0.1, 0.005);
}

TEST(a_texture_is_found_under_the_names_that_exports_have)
{
    write_texture("asset/Textures/Old Oak.png");
    write_texture("asset/bark.tga");
    const char *const names[] = {"Textures/Old Oak.png", "textures\\old oak.PNG", "C:\\Users\\ann\\maps\\Old Oak.png",
                                 "/home/ann/bark.tga", "..\\..\\BARK.TGA"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        image frame = draw(load(write_card("asset", text("map_Kd %s", names[i])), ALBEDO), 1);
        CHECK_RGB(at(frame, 0, 0.5), 1, 0, 0, 0.01);
        CHECK_RGB(at(frame, 0, -0.5), 0, 1, 0, 0.01);
    }
}

TEST(a_missing_texture_is_named_and_leaves_a_placeholder_that_does_not_glow)
{
    const char *card = write_card(".", "map_Kd D:\\lost.png\nmap_Ke glow.png");
    CHECK_FAILS(0, "the texture D:\\lost.png is missing",
                "gesso render %s -e eevee -s 'render.size=[64, 64]' -s 'world.color=[0.5, 0.5, 0.5]' -o a.exr", card);
    image frame = draw(load(card, "engine: eevee\nworld: {color: [0.5, 0.5, 0.5]}"), 1);
    const float *one = at(frame, 0.125, 0.125), *other = at(frame, -0.125, 0.125);
    CHECK(fabsf(one[1] - other[1]) > 0.1 && MAX(one[1], other[1]) < 0.5);
    CHECK_FAILS(1, "lost.png", "gesso render %s --strict -o b.png", card);
}

TEST(a_binary_ply_may_begin_with_the_byte_of_a_line_feed)
{
    GString *file = g_string_new(
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n");
    const float vertices[] = {0x1.000014p0F, 0, 0, 0, 2, 0, 0, 0, 3};
    const int32_t face[] = {0, 1, 2};
    g_string_append_len(file, (const char *)vertices, sizeof vertices);
    g_string_append_c(file, G_N_ELEMENTS(face));
    g_string_append_len(file, (const char *)face, sizeof face);
    write_bytes("a.ply", file->str, file->len);
    g_string_free(file, true);
    check_size("a.ply", 1, 2, 3);
}

TEST(a_cloud_is_drawn_as_points_in_its_colours_without_those_that_were_not_seen)
{
    write_text("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float "
                        "z\nproperty uchar red\n"
                        "property uchar green\nproperty uchar blue\nend_header\n-0.5 0 0 255 128 0\nnan nan nan 0 0 "
                        "0\n0.5 0 0 0 0 255\n");
    image frame =
        draw(load("a.ply", "engine: workbench\nengines: {workbench: {lighting: flat, color_by: vertex, cavity: "
                           "false, outline: false}}\nrender: {point_size: 8}"),
             1);
    CHECK_RGB(at(frame, -0.5, 0), 1, decoded(128 / 255.0), 0, 0.01);
    CHECK_RGB(at(frame, 0.5, 0), 0, 0, 1, 0.01);
    CHECK_NEAR(at(frame, 0, 0)[3], 0, 0);
}

TEST(the_profile_gives_an_stl_its_unit_and_its_up)
{
    write_text("a.stl", "solid a\nfacet normal 0 0 0\nouter loop\nvertex 100 0 0\nvertex 0 200 0\nvertex 0 0 "
                        "300\nendloop\nendfacet\nendsolid a\n");
    check_size("a.stl -s scene.unit=0.001 -s scene.up=z", 0.1, 0.3, 0.2);
}

/* In centimetres with z up: a triangle 100 wide and 50 high that slides 100 in a second, and a camera 500 before it. */
static const char collada[] =
    "<COLLADA version='1.4.1'><asset><unit meter='0.01'/><up_axis>Z_UP</up_axis></asset>"
    "<library_cameras><camera id='c' name='c'><optics><technique_common><perspective><yfov>22.61986</yfov>"
    "<aspect_ratio>2</aspect_ratio><znear>1</znear>"
    "<zfar>1000</zfar></perspective></technique_common></optics></camera></library_cameras>"
    "<library_effects><effect id='e'><profile_COMMON><technique sid='t'><lambert><diffuse>"
    "<color>  0.2 0.4 0.6 1 </color></diffuse></lambert></technique></profile_COMMON></effect></library_effects>"
    "<library_materials><material id='m'><instance_effect url='#e'/></material></library_materials>"
    "<library_geometries><geometry id='g'><mesh><source id='p'>"
    "<float_array id='pa' count='9'>-100 0 0 0 0 0 0 0 50</float_array><technique_common>"
    "<accessor source='#pa' count='3' stride='3'><param name='X' type='float'/><param name='Y' type='float'/>"
    "<param name='Z' type='float'/></accessor></technique_common></source><vertices id='v'>"
    "<input semantic='POSITION' source='#p'/></vertices><triangles count='1' material='s'>"
    "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>"
    "<library_animations><animation><source id='t'><float_array id='ta' count='2'>0 1</float_array><technique_common>"
    "<accessor source='#ta' count='2'><param name='TIME' type='float'/></accessor></technique_common></source>"
    "<source id='x'><float_array id='xa' count='2'>0 100</float_array><technique_common>"
    "<accessor source='#xa' count='2'><param name='X' type='float'/></accessor></technique_common></source>"
    "<sampler id='k'><input semantic='INPUT' source='#t'/><input semantic='OUTPUT' source='#x'/></sampler>"
    "<channel source='#k' target='n/place.X'/></animation></library_animations>"
    "<library_visual_scenes><visual_scene id='all'><node id='n' name='n'><translate sid='place'>0 0 0</translate>"
    "<instance_geometry url='#g'><bind_material><technique_common>"
    "<instance_material symbol='s' target='#m'/></technique_common></bind_material></instance_geometry></node>"
    "<node id='eye' name='eye'><translate>0 -500 0</translate><rotate>1 0 0 90</rotate>"
    "<instance_camera url='#c'/></node></visual_scene></library_visual_scenes><scene>"
    "<instance_visual_scene url='#all'/></scene></COLLADA>";

TEST(collada_has_its_unit_axis_animation_and_camera)
{
    check_size(write_text("a.dae", collada), 1, 0.5, 0);
    for (const char *const *camera = (const char *[]){"", "camera: null", NULL}; *camera; camera++) {
        gesso_renderer *renderer = load("a.dae", text(ALBEDO "%s", *camera));
        CHECK_RGB(at(draw(renderer, 1), -0.2, 0.1), 0.2, 0.4, 0.6, 0.005);
        CHECK_NEAR(area(draw(renderer, 13)), 0.25, 0.005);
        CHECK_NEAR(center(draw(renderer, 13), 0), 0.5 - 1 / 3.0, 0.005);
        CHECK_NEAR(center(draw(renderer, 13), 1), 0.5 / 3, 0.005);
    }
}

TEST(an_fbx_from_blender_shows_what_its_gltf_shows)
{
    need_program("blender");
    RUN("blender -b --factory-startup --python-exit-code 1 -P '%s'", source_path("tests/blender_exports.py"));
    for (int frame = 1; frame <= 25; frame += 12) {
        image expected = draw(load("a.glb", ALBEDO "camera: null"), frame);
        CHECK(area(expected) > 0.5);
        CHECK_NEAR(mean_difference(draw(load("y_up.fbx", ALBEDO "camera: null"), frame), expected), 0, 0.002);
        CHECK_NEAR(mean_difference(draw(load("z_up.fbx", ALBEDO "camera: null"), frame), expected), 0, 0.002);
    }
}

TEST(a_file_that_is_not_all_there_is_refused)
{
    CHECK_FAILS(
        1, "cut short", "gesso info %s",
        write_text(
            "a.stl",
            "solid a\nfacet normal 0 0 0\nouter loop\nvertex 1 0 0\nvertex 0 1 0\nvertex 0 0 1\nendloop\nendfacet\n"));
    CHECK_FAILS(1, "git lfs pull", "gesso info %s",
                write_text("a.obj", "version https://git-lfs.github.com/spec/v1\nsize 9\n"));
    CHECK_FAILS(1, "is empty", "gesso info %s", write_text("a.fbx", ""));
}

TEST(formats_that_are_not_read_get_advice)
{
    for (const char *const *name = (const char *[]){"a.abc", "a.blend", NULL}; *name; name++)
        CHECK_FAILS(1, "glTF", "gesso render %s -o a.png", write_text(*name, "x"));
}

/* A copy damaged the FBX and the PLY, the OBJ has `3.1+e2` for a number, and the rest break glTF on purpose. */
TEST(each_of_assimps_test_models_is_rendered_unless_it_is_broken)
{
    static const char *const broken[] = {
        "transparentTest.fbx", "-techniqueWebGL/", "WithInfinites", "IndexOutOfRange/",   "MissingBin/",
        "RecursiveNodes/",     "SchemaFailures/",  "wrongTypes/",   "number_formats.obj", "pond.0.ply"};
    if (!exists(TEST_MODELS))
        skip("assimp-testmodels is not installed");
    CHECK_FAILS(
        1, "",
        "m=" TEST_MODELS
        "; gesso render $m/OBJ $m/FBX $m/PLY $m/STL $m/Collada $m/3MF $m/glTF2 -e clay -s 'render.size=[32, 32]' "
        "--root $m -o '{path}.png' --report report");
    json_t *lines = read_json_lines("report");
    CHECK(json_array_size(lines) >= 131);
    for (size_t n = 0; n < json_array_size(lines); n++) {
        const char *output = json_string_value(json_at(lines, text("%zu/output", n)));
        bool is_broken = false;
        for (size_t i = 0; i < G_N_ELEMENTS(broken); i++)
            is_broken |= strstr(output, broken[i]) != NULL;
        CHECK_THAT(exists(output) != is_broken, "%s", output);
    }
}

TEST(an_opacity_map_of_any_format_becomes_the_alpha_of_the_texture)
{
    write_texture("paint.png");
    const char *const masks[] = {"mask.png", "mask.jpg", "mask.tga", "mask.bmp", "mask.hdr", "deep.png", "deep.tif"};
    for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
        const char *type = g_str_has_prefix(masks[i], "deep") ? "uint16" : "uint8";
        RUN("oiiotool --pattern constant:color=0,0,0 16x16 3 --fill:color=1,1,1 16x8+0+0 -d %s -o %s", type, masks[i]);
        const char *card = write_card(".", text("map_Kd paint.png\nmap_d %s", masks[i]));
        image frame = draw(load(card, "engine: eevee\nrender: {transparent: true}"), 1);
        CHECK_NEAR(at(frame, 0, 0.5)[3], 1, 0.02);
        CHECK_NEAR(at(frame, 0, -0.5)[3], 0, 0.02);
    }
}

TEST(a_3mf_is_in_millimetres_with_z_up)
{
    if (!exists(TEST_MODELS))
        skip("assimp-testmodels is not installed");
    check_size(TEST_MODELS "/3MF/box.3mf", 0.01, 0.03, 0.02); /* Its XML has a box of 10 by 20 by 30. */
}

TEST(an_fbx_hides_a_node_whose_visibility_is_zero)
{
    const char *file = "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n"
                       "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",100\n}\n}\nObjects: {\n"
                       "Geometry: 1, \"Geometry::a\", \"Mesh\" {\nVertices: *9 {\na: -1,-1,0,1,-1,0,1,1,0\n}\n"
                       "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, \"Model::a\", \"Mesh\" {\nVersion: 232\n"
                       "Properties70: {\nP: \"Visibility\", \"Visibility\", \"\", \"A\",";
    for (int is_shown = 0; is_shown <= 1; is_shown++) {
        write_text("a.fbx", text("%s%d\n}\n}\n}\nConnections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n", file, is_shown));
        CHECK_NEAR(area(draw(load("a.fbx", ""), 1)), 2 * is_shown, 0.02);
    }
}
