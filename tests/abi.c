/* What was built against a released ABI keeps working. Nothing in tests/abi may change. */
#include "tests/support/built.h"
#include "tests/support/engine.h"
#include "tests/support/kit.h"

#include <string.h>

#define AGAINST_V1 BUILD_CC " -Werror -I'%s' '%s'"

static void build_engine(const char *name)
{
    RUN(AGAINST_V1 " -shared -fPIC -o %s.so -lm", source_path("tests/abi/v1"),
        source_path(text("tests/abi/v1/%s.c", name)), name);
    write_text(text("%s.yaml", name), text("{name: %s, library: %s.so, abi: 1}", name, name));
}

static model *card(void)
{
    model *scene = model_new();
    QUAD(scene, "card", "paint", -0.5F, -0.5F, 0.5F, 0.5F, 0);
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorFactor': [0.5, 0.25, 1, 1]}");
    return scene;
}

TEST(a_realtime_engine_of_version_1_draws)
{
    build_engine("drawn");
    image frame =
        render(card(), "engine: drawn\nengines: {drawn: {tint: [0.8, 0.4, 1], gain: 3}}\nrender: {passes: [place]}");
    CHECK_RGB(at(frame, 0, 0), 0.8 * 1.5 * 0.5, 0.4 * 1.5 * 0.25, 0.75, 2e-3);
    CHECK_RGB(at(pass(frame, "place"), 0.25, -0.25), 0.25, -0.25, 0, 0.03);
    CHECK_NEAR(area(frame), 1, 0.01);
}

TEST(an_engine_of_version_1_delivers_pixels)
{
    build_engine("cast");
    image frame = render(card(), "engine: cast\nworld: {color: [1, 2, 0.5]}\n"
                                 "lights: {add: {lamp: {type: point, position: [0, 0, 1], intensity: 3}}}\n"
                                 "render: {passes: [facts, depth, normal, crypto_object]}");
    CHECK_RGB(at(frame, 0, 0), 1.5, 1.5, 1.5, 2e-3);
    CHECK_RGB(at(pass(frame, "facts"), 0, 0), 2, 0.5, 1, 1e-3);
    CHECK_RGB(at(pass(frame, "normal"), 0, 0), 0, 0, 1, 1e-3);
    CHECK_NEAR(at(pass(frame, "depth"), 0, 0)[0], 5, 1e-4);
    CHECK_NEAR(area(matte(frame, "crypto_object", "card")), 1, 1e-3);
}

TEST(a_program_of_version_1_renders)
{
    model *scene = card();
    model_add(scene, "cameras",
              "{'type': 'orthographic', 'orthographic': {'xmag': 1, 'ymag': 1, 'znear': 1, 'zfar': 9}}");
    model_add(scene, "nodes", "{'camera': 0, 'translation': [0, 0, 3]}");
    model_save(scene, "card.glb");
    RUN(AGAINST_V1 " -L'%s' -lgesso -o program", source_path("tests/abi/v1"), source_path("tests/abi/v1/program.c"),
        build_path(".libs"));
    const char *output = RUN("LD_LIBRARY_PATH='%s' ./program", build_path(".libs"));
    CHECK_HAS(output, "covers 512\n");
    CHECK_HAS(output, "context: 1 of 1\n");
    CHECK_HAS(output, "job: frame 7 of card.glb is card.7.exr\n");
    CHECK_HAS(output, "\"card\"");
}

TEST(a_program_and_an_effect_of_version_2_work_together)
{
    const char *folder = source_path("tests/abi/v2");
    RUN(BUILD_CC " -Werror -I'%s' '%s/layered.c' -shared -fPIC -o layered.so", folder, folder);
    write_text("layered.yaml", "{name: layered, library: layered.so, abi: 2}");
    RUN(BUILD_CC " -Werror -I'%s' '%s/program.c' -L'%s' -lgesso -o program", folder, folder, build_path(".libs"));
    const char *output = RUN("LD_LIBRARY_PATH='%s' ./program", build_path(".libs"));
    CHECK_HAS(output, "card: 3.50 0.75 2.00 at 5.00\n");
    CHECK_HAS(output, "own: 7.00 at 3.00\n");
}

/* What the engine below was given. Each struct starts out filled with UNTOUCHED. */
enum { UNTOUCHED = 0xA5 };
static const gesso_scene *scene_table;
static gesso_light given_light;
static gesso_instance given_instance;
static gesso_mesh given_mesh;

static const char *find_scene_table(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    scene_table = host->table(host, GESSO_SCENE, 1);
    return NULL;
}

static void read_first_items(gesso_frame *frame)
{
    memset(&given_light, UNTOUCHED, sizeof given_light);
    memset(&given_instance, UNTOUCHED, sizeof given_instance);
    memset(&given_mesh, UNTOUCHED, sizeof given_mesh);
    CHECK(scene_table->light(frame, 0, &given_light));
    CHECK(scene_table->instance(frame, 0, &given_instance));
    CHECK(scene_table->mesh(frame, 0, &given_mesh));
}

/* Shows a curve of two segments under a rectangle of 2 by 0.25 m to an engine that says it understands rectangles. */
static void show_to_version(uint32_t version)
{
    const char *engine = puppet((gesso_engine){.abi_version = version,
                                               .flags = GESSO_ENGINE_SCENE,
                                               .create = find_scene_table,
                                               .understands = GESSO_RECT_LIGHTS},
                                read_first_items);
    gesso_renderer *renderer = load(
        NULL,
        text("%slights: {add: {key: {type: rect, dimensions: [2, 0.25], position: [0, 2, 0], intensity: 6}}}", engine));
    gesso_geometry_desc curve = {.kind = GESSO_CURVES,
                                 .vertex_count = 3,
                                 .positions = square_corners(1),
                                 .elements = (const uint32_t[]){3},
                                 .element_count = 1,
                                 .widths = (const float[]){0.1F, 0.1F, 0.1F}};
    add_built(renderer, "hair", builder_of(NULL, curve), NULL);
    draw(renderer, 1);
}

static bool is_untouched(const void *item, size_t from, size_t size)
{
    bool untouched = true;
    for (size_t i = from; i < size; i++)
        untouched &= ((const uint8_t *)item)[i] == UNTOUCHED;
    return untouched;
}

#define IS_UNTOUCHED_FROM(item, field) is_untouched(&(item), offsetof(__typeof__(item), field), sizeof(item))

/* A descriptor of version 1 ends before `understands`, so the host must not read that. */
TEST(an_engine_of_version_1_gets_the_nearest_kinds_in_its_smaller_structs)
{
    show_to_version(1);
    CHECK(given_light.kind == GESSO_POINT);
    CHECK_RGB(given_light.color, 6 * 0.5, 6 * 0.5, 6 * 0.5, 1e-5); /* The radiance times the area. */
    CHECK_NEAR(given_light.radius, sqrt(0.5 / G_PI), 1e-6);

    /* Each segment has 8 sides of 2 triangles, and an octagon of 6 closes each end. */
    CHECK(given_mesh.triangle_count == 2 * 8 * 2 + 2 * 6);
    CHECK(IS_UNTOUCHED_FROM(given_light, half_sides));
    CHECK(IS_UNTOUCHED_FROM(given_instance, hidden_from_camera));
    CHECK(IS_UNTOUCHED_FROM(given_mesh, serial));
}

TEST(an_engine_of_version_2_gets_the_rectangle_that_it_understands)
{
    show_to_version(2);
    CHECK(given_light.kind == GESSO_RECT);
    CHECK_RGB(given_light.color, 6, 6, 6, 1e-5);
    CHECK_NEAR(fabsf(given_light.half_sides[0][0]), 1, 1e-6);
    CHECK(!IS_UNTOUCHED_FROM(given_instance, hidden_from_camera));
    CHECK(!IS_UNTOUCHED_FROM(given_mesh, serial));
}

TEST(an_engine_built_against_newer_headers_is_refused)
{
    int next = GESSO_ABI_VERSION + 1;
    RUN("mkdir next && cp -r '%s' next && chmod -R u+w next", source_path("include/gesso"));
    replace_in("next/gesso/base.h", text("GESSO_ABI_VERSION %d", GESSO_ABI_VERSION),
               text("GESSO_ABI_VERSION %d", next));
    replace_in("next/gesso/engine.h", "} gesso_engine;", "    double future[4];\n} gesso_engine;");
    replace_in("next/gesso/engine.h", "} gesso_param;", "    double future[4];\n} gesso_param;");
    RUN(BUILD_CC " -Inext '%s' -shared -fPIC -o drawn.so -lm", source_path("tests/abi/v1/drawn.c"));
    const char *path = model_save(card(), "card.glb");

    write_text("drawn.yaml", text("{name: drawn, library: drawn.so, abi: %d}", next));
    CHECK_HAS(failure(path, "engine: drawn"),
              text("it needs ABI %d, which is newer than this Gesso's %d", next, GESSO_ABI_VERSION));

    /* The library's own version counts, even if its manifest gives an older one. */
    write_text("drawn.yaml", "{name: drawn, library: drawn.so, abi: 1}");
    CHECK_HAS(failure(path, "engine: drawn"),
              text("drawn.so was built for ABI %d, which is newer than this Gesso's %d", next, GESSO_ABI_VERSION));
}
