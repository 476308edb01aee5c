/* OBJ with MTL, PLY and STL, which Gesso reads itself. Most scenes are a square from -1 to 1. */
#include "tests/support/pictures.h"

#include <string.h>

#define FLAT(color_by)                                                                                                 \
    "engine: workbench\nengines: {workbench: {lighting: flat, color_by: " color_by ", cavity: false, shadows: false, " \
    "outline: false}}\n"
#define WHITE_SKY "engine: eevee\nworld: {color: [1, 1, 1]}\n"
#define SQUARE "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
#define PLY_SQUARE(face_properties, faces)                                                                             \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"                                    \
    "property float z\nelement face 2\nproperty list uchar int vertex_indices\n" face_properties                       \
    "end_header\n-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n" faces

static image show(const char *name, const char *contents, const char *profile)
{
    return draw(load(write_text(name, contents), profile), 1);
}

static image show_material(const char *statements, const char *profile)
{
    write_text("a.mtl", text("newmtl paint\n%s\n", statements));
    return show("a.obj", "mtllib a.mtl\nusemtl paint\n" SQUARE "f 1/1 2/2 3/3 4/4\n", profile);
}

/* Red to the left of green. */
static void write_halves(void)
{
    need_program("oiiotool");
    RUN("oiiotool --pattern constant:color=0,1,0 64x64 3 --fill:color=1,0,0 32x64+0+0 -d uint8 -o halves.png");
}

TEST(a_concave_polygon_has_its_area_from_whichever_corner_it_starts)
{
    enum { CORNERS = 8 };
    const char *letter_u = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv .5 1 0\nv .5 -.5 0\nv -.5 -.5 0\nv -.5 1 0\nv -1 1 0\nf";
    for (int first = 0; first < CORNERS; first++) {
        const char *file = letter_u;
        for (int i = 0; i < CORNERS; i++)
            file = text("%s %d", file, (first + i) % CORNERS + 1);
        CHECK_NEAR(area(show("a.obj", file, "render: {samples: 1}")), 4 - 1.5, 1e-6);
    }
}

TEST(an_obj_may_have_any_spacing_line_ends_and_relative_indices)
{
    const char *const files[] = {
        "v\t-1\t-1\t0\r  v +1. -1 0 1\rv 1e0 1 0 # a comment\rf -3 -2 -1",
        "v -1 -1 0\nv 1 -1 0\nv 1 \\\n 1 0\nvn 0 0 1\nf 1//1 \\\r\n 2//1 3//1 \n",
        "f 1 2 3\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        CHECK_NEAR(area(show("a.obj", files[i], "")), 2, 0.02);
}

TEST(smoothing_groups_decide_which_edges_are_sharp)
{
    const char *roof =
        "v -1 -1 -1\nv 0 -1 0\nv 0 1 0\nv -1 1 -1\nv 1 -1 -1\nv 1 1 -1\ns 1\nf 1 2 3 4\ns %s\nf 2 5 6 3\n";
    for (const char *const *group = (const char *[]){"1", "2", "off", NULL}; *group; group++) {
        g_autoptr(GString) file = g_string_new(roof);
        g_string_replace(file, "%s", *group, 1);
        image normals = pass(show("a.obj", file->str, "render: {passes: [normal]}"), "normal");
        CHECK_NEAR(at(normals, -0.05, 0)[0], **group == '1' ? 0 : -M_SQRT1_2, 0.05);
    }
}

TEST(a_face_with_a_vertex_that_is_not_finite_is_left_out_with_a_warning)
{
    CHECK_NEAR(area(show("a.obj", SQUARE "v nan 0 0\nf 1 2 3\nf 1 3 5\n", "")), 2, 0.02);
    CHECK_HAS(warnings_of("a.obj", ""), "finite");
}

TEST(a_survey_keeps_its_millimetres)
{
    image frame = show("a.obj", "v 500000.001 6000000 0\nv 500000.003 6000000 0\nv 500000.003 6000000.002 0\nf 1 2 3\n",
                       "camera: {position: [500000.002, 6000000.001, 1], target: [500000.002, 6000000.001, 0], "
                       "height: 0.002}");
    CHECK_NEAR(area(frame), 2, 0.03);
}

TEST(a_map_is_scaled_moved_and_clamped_as_its_options_say)
{
    write_halves();
    CHECK_RGB(at(show_material("map_Kd halves.png", WHITE_SKY "materials: {paint: {specular: 0}}"), -0.25, 0), 1, 0, 0,
              0.03);
    CHECK(at(show_material("map_Kd -s 2 2 1 halves.png", WHITE_SKY), -0.25, 0)[1] > 0.9);
    CHECK(at(show_material("map_Kd -o .5 halves.png", WHITE_SKY), 0.5, 0)[0] > 0.9);
    CHECK(at(show_material("map_Kd -clamp on -o .5 -blendu off halves.png", WHITE_SKY), 0.5, 0)[1] > 0.9);
}

TEST(dissolve_overrules_transparency_in_either_order)
{
    CHECK_NEAR(at(show_material("d 0.25\nTr 0", WHITE_SKY), 0, 0)[3], 0.25, 0.02);
    CHECK_NEAR(at(show_material("Tr 0\nd 0.25", WHITE_SKY), 0, 0)[3], 0.25, 0.02);
    CHECK_NEAR(at(show_material("Tr 0.25", WHITE_SKY), 0, 0)[3], 0.75, 0.02);
}

TEST(what_an_obj_has_and_gesso_does_not_draw_is_named)
{
    write_halves();
    show_material("disp halves.png", "");
    CHECK_HAS(warnings_of("a.obj", ""), "the disp of material paint is not drawn");
    CHECK_HAS(warnings_of(write_text("b.obj", SQUARE "f 1 2 3\ncurv 0 1 1 2 3\n"), ""), "free-form");
    CHECK_HAS(failure(write_text("c.obj", "v 0 0 0\nv 1,5 0 0\n"), ""), "line 2: '1,5' is no number");
}

TEST(a_ply_may_have_colours_or_uvs_on_its_faces)
{
    image colored = show("a.ply",
                         PLY_SQUARE("property uchar red\nproperty uchar green\nproperty uchar blue\n",
                                    "3 0 1 2 255 0 0\n3 0 2 3 0 0 128\n"),
                         FLAT("vertex"));
    CHECK_RGB(at(colored, 0.5, -0.5), 1, 0, 0, 0.01);
    CHECK_RGB(at(colored, -0.5, 0.5), 0, 0, decoded(128 / 255.0), 0.01);
    write_halves();
    image mapped = show("b.ply",
                        PLY_SQUARE("property list uchar float texcoord\ncomment TextureFile halves.png\n",
                                   "3 0 1 2 6 .7 .5 .7 .5 .7 .5\n3 0 2 3 6 .2 .5 .2 .5 .2 .5\n"),
                        FLAT("texture"));
    CHECK_RGB(at(mapped, 0.5, -0.5), 0, 1, 0, 0.01);
    CHECK_RGB(at(mapped, -0.5, 0.5), 1, 0, 0, 0.01);
    CHECK_HAS(failure(write_text("c.ply", PLY_SQUARE("", "3 0 1 2\n")), ""), "cut short");
}

static image show_binary_stl(const char *header, size_t header_size, uint16_t attribute)
{
    struct __attribute__((packed)) {
        char header[80];
        uint32_t count;
        float normal[3], corners[9];
        uint16_t attribute;
    } file = {.count = 1, .corners = {-1, -1, 0, 1, -1, 0, 1, 1, 0}, .attribute = attribute};
    memcpy(file.header, header, header_size);
    return draw(load(write_bytes("a.stl", &file, sizeof file), FLAT("vertex")), 1);
}

/* VisCAM sets the top bit and has blue lowest. Materialise clears it, has red lowest, and says so in the header. */
TEST(a_binary_stl_has_its_colours_in_either_convention)
{
    const char materialise[] = "COLOR=\xFF\xFF\xFF\xFF", viscam[] = "solid, though binary";
    CHECK_RGB(at(show_binary_stl(viscam, sizeof viscam, 0x801F), 0.5, -0.5), 0, 0, 1, 0.01);
    CHECK_RGB(at(show_binary_stl(materialise, sizeof materialise, 0x001F), 0.5, -0.5), 1, 0, 0, 0.01);
}
