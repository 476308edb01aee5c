/* Engines that read attributes of their choice, or draw data of their own. */
#include "tests/support/engine.h"
#include "tests/support/kit.h"
#include "tests/support/pictures.h"

#include <gesso/scene.h>
#include <string.h>

/* Its first vertex is not used, it has no normals, and its heat is 2 + x. */
static const char *write_card(void)
{
    return write_text("card.ply", "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"
                                  "property float z\nproperty float heat\nelement face 1\n"
                                  "property list uchar int vertex_indices\nend_header\n"
                                  "9 9 9 0\n-1 -1 0 1\n1 -1 0 3\n1 1 0 3\n-1 1 0 1\n4 1 2 3 4\n");
}

TEST(a_surface_reads_the_attribute_that_a_parameter_names)
{
    const char *engine = puppet(
        (gesso_engine){.params = PARAMS({"shown", GESSO_TEXT, "heat", .help = "Which."}),
                       .attributes = (const char *[]){"absent", "shown", NULL},
                       .shaders = SHADERS(
                           {"heat", GESSO_SHADER_SURFACE,
                            .fragment = GLSL("void surface(gesso_surface s) { color = vec4(gesso_attribute(s, 1).xw,"
                                             "gesso_attribute(s, 0).w, 1.0); }")})},
        NULL);
    for (const char *const *backend = each_backend(); *backend; backend++)
        CHECK_RGB(pixel(draw(load(write_card(), text("%s%s", engine, *backend)), 1), 47, 20), 2 + 15.5 / 32, 1, 0,
                  0.01);
    image other = draw(load(write_card(), text("%sengines: {puppet: {shown: cold}}", engine)), 1);
    CHECK_RGB(at(other, 0, 0), 0, 0, 0, 0);
}

static const gesso_scene *scene_table;

static const char *find_tables(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    scene_table = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);
    return NULL;
}

static void check_heat_and_draw(gesso_frame *frame)
{
    gesso_values heat;
    gesso_mesh mesh;
    uint32_t numbers[4];
    REQUIRE(scene_table->attribute(frame, 0, "HEAT", &heat) && scene_table->mesh(frame, 0, &mesh) &&
                mesh.vertex_count == 4 && scene_table->vertex_numbers(frame, 0, numbers),
            "the card is not as it was written");
    CHECK(heat.count == 5 && heat.width == 1 && !scene_table->attribute(frame, 0, "cold", &(gesso_values){0}));
    for (int i = 0; i < 4; i++) {
        float value = 0;
        memcpy(&value, (const char *)heat.data + numbers[i] * heat.stride, sizeof value);
        CHECK_NEAR(value, 2 + mesh.vertices[i][0] + mesh.center[0], 0);
    }
    drw->draw_batch_list(frame, drw->create_param_batches(frame, 0, NULL), 0, NULL);
}

TEST(vertices_have_their_numbers_in_the_file_and_normals_where_it_has_none)
{
    const char *engine = puppet(
        (gesso_engine){.flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_VERTEX_NUMBERS,
                       .create = find_tables,
                       .shaders = SHADERS({"numbers", GESSO_SHADER_MESH,
                                           GLSL("void main() { gesso_vertex v = gesso_mesh_vertex();"
                                                "outgoing.shown = vec3(gesso_vertex_number(v), v.normal.yz);"
                                                "gl_Position = gesso_project(v.position); }"),
                                           .fragment = GLSL("void main() { color = vec4(incoming.shown, 1.0); }"),
                                           .varyings = VARIABLES({"shown", GESSO_VEC3})})},
        check_heat_and_draw);
    for (const char *const *backend = each_backend(); *backend; backend++) {
        image frame = draw(load(write_card(), text("%s%s", engine, *backend)), 1);
        CHECK_RGB(pixel(frame, 0, 63), 1, 0, 1, 0.06);
        CHECK_RGB(pixel(frame, 0, 0), 4, 0, 1, 0.06);
    }
}

static uint32_t culling;

static void draw_culled(gesso_frame *frame)
{
    drw->draw_batch_list(frame, drw->create_param_batches(frame, 0, NULL), culling, NULL);
}

#define PROJECT GLSL("void main() { gl_Position = gesso_project(gesso_mesh_vertex().position); }")
#define WHITE GLSL("void main() { color = vec4(1.0); }")

TEST(a_draw_may_cull_front_faces_or_none)
{
    model *scene = model_new();
    QUAD(scene, "facing", NULL, -1, 0, 0, 1, 0);
    model_set(scene, text("nodes/%d/rotation", QUAD(scene, "turned", NULL, -0.5F, 0, 0, 1, 0)), "[0, 1, 0, 0]");
    const char *engine = puppet(
        (gesso_engine){.shaders = SHADERS({"white", GESSO_SHADER_MESH, PROJECT, .fragment = WHITE})}, draw_culled);
    const uint32_t states[] = {0, GESSO_CULL_FRONT, GESSO_CULL_NONE};
    const double areas[] = {1, 0.5, 1.5};
    for (const char *const *backend = each_backend(); *backend; backend++)
        for (int i = 0; i < 3; i++) {
            culling = states[i];
            CHECK_NEAR(area(render(scene, text("%s%s", engine, *backend))), areas[i], 1e-3);
        }
}

TEST(a_geometry_stage_that_takes_points_gets_them)
{
    const char *file = write_text("two.ply", "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\n"
                                             "property float y\nproperty float z\nend_header\n-0.5 0 0\n0.25 0 0\n");
    const char *engine = puppet(
        (gesso_engine){
            .shaders = SHADERS(
                {"squares", GESSO_SHADER_MESH,
                 GLSL("void main() { outgoing.place = gesso_mesh_vertex().position; gl_Position = vec4(0.0); }"),
                 GLSL("layout(points) in; layout(triangle_strip, max_vertices = 4) out;\n"
                      "void main() { for (int i = 0; i < 4; i++) { outgoing.place = incoming[0].place;"
                      "gl_Position = gesso_project(incoming[0].place + 0.5 * vec3(i % 2, i / 2, 0));"
                      "EmitVertex(); } }"),
                 WHITE, .varyings = VARIABLES({"place", GESSO_VEC3})})},
        NULL);
    for (const char *const *backend = each_backend(); *backend; backend++) {
        image frame = draw(load(file, text("%s%s", engine, *backend)), 1);
        CHECK_NEAR(area(frame), 0.5, 1e-3);
        CHECK_NEAR(center(frame, 0), 0.125, 1e-3);
    }
}

/* Two triangles, of which the first is before the card and the second is half behind it. */
static void draw_own_triangles(gesso_frame *frame)
{
    gesso_buffer places = drw->create_buffer(frame, 2, (float[]){-0.9F, -0.9F, -4, 0, 9, 9, 9, 0});
    gesso_texture paint = drw->create_texture(frame, &(gesso_texture_desc){GESSO_R32F, 2, 1});
    drw->update_buffer(frame, places, 1, 1, (float[]){-0.3F, 0.2F, -6, 0});
    drw->update_texture(frame, paint, (uint32_t[]){1, 0, 1, 1}, (float[]){0.75F});
    drw->draw_batch_list(frame, drw->create_param_batches(frame, 1, NULL), GESSO_DEPTH_WRITE, NULL);
    drw->draw_vertices(frame, 0, &(gesso_vertices_desc){3, 2, true, GESSO_OWN_INSTANCE},
                       GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE,
                       GESSO_INPUTS({"places", .buffer = places}, {"paint", .texture = paint}));
    drw->free_buffer(frame, places);
    drw->free_texture(frame, paint);
}

TEST(what_an_engine_draws_from_its_own_buffers_has_depth_mattes_and_smooth_edges)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -2, -2, 0, 2, 0);
    const char *engine = puppet(
        (gesso_engine){
            .needs = GESSO_NEEDS_VERTEX_BUFFERS,
            .shaders = SHADERS(
                {"own", GESSO_SHADER_PROCEDURAL,
                 GLSL("void main() { int n = gesso_vertex_number(); gl_Position = gesso_project("
                      "places[gesso_copy_number()].xyz + 0.6 * vec3(n % 2, n / 2, 0)); }"),
                 .fragment = GLSL("void main() { color = vec4(texelFetch(paint, ivec2(1, 0), 0).x, 0, 0, 1); }"),
                 .inputs = VARIABLES({"places", GESSO_BUFFER}, {"paint", GESSO_IMAGE, GESSO_NEAREST})},
                {"green", GESSO_SHADER_SURFACE,
                 .fragment = GLSL("void surface(gesso_surface s) { color = vec4(0, 1, 0, 1); }")})},
        draw_own_triangles);
    const double within = 4.0 / 32 / 16; /* One sample of each pixel, along edges that are about 4 long. */
    for (const char *const *backend = each_backend(); *backend; backend++) {
        image frame = render(scene, text("%s%srender: {samples: 16, passes: [depth, crypto_object]}\n"
                                         "camera: {clip: [1, 9]}",
                                         engine, *backend));
        image own = matte(frame, "crypto_object", "puppet");
        CHECK_RGB(at(frame, -0.8, -0.8), 0.75, 0, 0, 1e-3);
        CHECK_NEAR(at(pass(frame, "depth"), -0.8, -0.8)[0], 4, 1e-4);
        CHECK_NEAR(at(pass(frame, "depth"), -0.2, 0.3)[0], 5, 1e-4);
        CHECK_NEAR(area(own), 0.18 + 0.045, within);
        CHECK_NEAR(area(matte(frame, "crypto_object", "card")), 2 - 0.18, within);
        const float *edge = at(frame, -0.6, -0.6);
        CHECK(edge[0] > 0.1 && edge[1] > 0.1);
        CHECK_NEAR(at(own, -0.6, -0.6)[0], edge[0] / 0.75, 2e-3);
    }
}

static void draw_label(gesso_frame *frame)
{
    uint32_t size[2];
    float middle[3];
    const char *table = drw->param_text(frame, (gesso_batch){0}, "table");
    CHECK(g_path_is_absolute(table) && g_str_has_suffix(table, "/a table.csv"));
    drw->param_ramp(frame, (gesso_batch){0}, "tones", 0.5F, middle);
    CHECK_RGB(middle, 0.5, 0, 0.5, 0.01);
    gesso_texture label = drw->create_text(frame, drw->param_text(frame, (gesso_batch){0}, "label"), 24, size);
    CHECK(size[0] > 16 && size[0] < 32 && size[1] >= 2 * 24 && size[1] < 3 * 24);
    drw->draw_fullscreen(frame, 0, 0, GESSO_INPUTS({"glyphs", .texture = label}));
    drw->free_texture(frame, label);
}

TEST(parameters_may_be_texts_files_and_ramps_and_a_text_becomes_a_texture)
{
    const char *scene = model_save(model_new(), "empty.glb");
    const char *engine = puppet(
        (gesso_engine){.params = PARAMS({"label", GESSO_TEXT, .help = "Words."}, {"table", GESSO_FILE, .help = "Data."},
                                        {"tones", GESSO_RAMP, "[[0, '#ff0000'], [1, [0, 0, 1]]]", .help = "Colours."}),
                       .shaders = SHADERS({"label", GESSO_SHADER_FULLSCREEN,
                                           .fragment = GLSL("void main() { vec2 uv = gl_FragCoord.xy / gesso.size;"
                                                            "color = vec4(gesso_ramp(tones, uv.x).rb,"
                                                            "texture(glyphs, uv).x, 1.0); }"),
                                           .inputs = VARIABLES({"tones", GESSO_RAMP}, {"glyphs", GESSO_IMAGE})})},
        draw_label);
    write_text("a table.csv", "1");
    for (const char *const *backend = each_backend(); *backend; backend++) {
        image frame = draw(
            load(scene, text("%s%sengines: {puppet: {label: \"█ \\n █\", table: a table.csv}}", engine, *backend)), 1);
        CHECK_RGB(pixel(frame, 15, 16), 1 - 15.5 / 64, 15.5 / 64, 1, 0.01);
        CHECK_NEAR(pixel(frame, 56, 16)[2], 0, 0.01);
        CHECK_NEAR(pixel(frame, 48, 48)[2], 1, 0.01);
    }
    CHECK_HAS(failure(scene, text("%sengines: {puppet: {table: gone.csv}}", engine)), "gone.csv");
    CHECK_HAS(failure(scene, text("%sengines: {puppet: {tones: [1, 2]}}", engine)), "tones");
}
