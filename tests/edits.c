/* What an edit redoes, by the serials that an engine sees, and what a failed edit or a bad description leaves. */
#include "tests/support/built.h"
#include "tests/support/engine.h"
#include "tests/support/lit.h"

#include <gesso/scene.h>
#include <string.h>

enum { MOST_MESHES = 4 };

/* What the test engine saw in one frame. */
typedef struct {
    gesso_scene_info info;
    uint64_t meshes[MOST_MESHES]; /* Their serials. */
    int starts;                   /* How often the engine has been created. */
} sighting;

static sighting seen;
static int starts;
static const gesso_scene *scene_table;

static const char *create(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    scene_table = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);
    starts++;
    return NULL;
}

static void note_serials(gesso_frame *frame)
{
    seen = (sighting){*scene_table->info(frame), .starts = starts};
    gesso_mesh mesh;
    for (uint32_t i = 0; i < MOST_MESHES && scene_table->mesh(frame, i, &mesh); i++)
        seen.meshes[i] = mesh.serial;
}

static const char *watching_engine(void)
{
    return puppet((gesso_engine){.flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_MATERIALS, .create = create}, note_serials);
}

static sighting watch(gesso_renderer *renderer)
{
    draw(renderer, 1);
    return seen;
}

static const char *write_two_cards(void)
{
    model *scene = model_new();
    QUAD(scene, "left", "paint", -1, -0.5F, 0, 0.5F, 0);
    QUAD(scene, "right", "paint", 0.5F, 0, 1, 0.5F, 0);
    model_light(scene, "lamp", "{'type': 'point'}", "[0, 0, 2]");
    return model_save(scene, "cards.glb");
}

static gesso_renderer *load_watched(void)
{
    return load(write_two_cards(), text("%sworld: {color: [1, 1, 1]}", watching_engine()));
}

static unsigned count_new_meshes(const sighting *before, const sighting *now)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < now->info.mesh_count; i++) {
        bool is_new = true;
        for (uint32_t old = 0; old < before->info.mesh_count; old++)
            is_new &= before->meshes[old] != now->meshes[i];
        count += is_new;
    }
    return count;
}

/* Draws, and names what has changed since the last frame. */
static const char *changes(gesso_renderer *renderer)
{
    sighting before = seen;
    sighting now = watch(renderer);
    if (now.starts != before.starts)
        return text("engine, %u meshes", count_new_meshes(&before, &now));
    return text("%s%s%s%u meshes", now.info.serial != before.info.serial ? "scene, " : "",
                now.info.world_serial != before.info.world_serial ? "world, " : "",
                now.info.geometry_serial != before.info.geometry_serial ? "geometry, " : "",
                count_new_meshes(&before, &now));
}

static void check_changes(gesso_renderer *renderer, const char *edit, const char *expected)
{
    const char *actual = changes(renderer);
    CHECK_THAT(strcmp(actual, expected) == 0, "%s changes '%s', not '%s'", edit, actual, expected);
}

TEST(a_key_changes_only_the_serials_of_what_it_touches)
{
    static const char *const edits[][3] = {
        {"camera.position", "[1, 1, 5]", "0 meshes"},
        {"render.size", "[32, 32]", "0 meshes"},
        {"render.samples", "4", "0 meshes"},
        {"lights.edit.lamp.intensity", "5", "scene, 0 meshes"},
        {"materials.paint.base_color", "[1, 0, 0]", "scene, 0 meshes"},
        {"world.color", "[0, 0, 1]", "scene, world, 0 meshes"},
        {"objects.left.shadow", "false", "scene, geometry, 0 meshes"},
        {"objects.left.hide", "true", "scene, geometry, 0 meshes"},
        {"device.visibility", "device", "engine, 0 meshes"},
    };
    gesso_renderer *renderer = load_watched();
    watch(renderer);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        set_key(renderer, edits[i][0], edits[i][1]);
        check_changes(renderer, edits[i][0], edits[i][2]);
    }
}

TEST(an_edit_to_an_object_makes_no_mesh_but_its_own)
{
    gesso_renderer *renderer = load_watched();
    watch(renderer);
    CHECK(gesso_renderer_place(renderer, "left", MOVED(0, 0.1, 0)));
    check_changes(renderer, "place", "scene, geometry, 0 meshes");
    CHECK(gesso_renderer_place(renderer, "left", MOVED(0, 0.1, 0)));
    check_changes(renderer, "the same place", "0 meshes");
    CHECK(gesso_renderer_place(renderer, "lamp", MOVED(0, 1, 2)));
    check_changes(renderer, "a light's place", "scene, 0 meshes");
    CHECK(gesso_renderer_set_vertices(renderer, "right", square_corners(1), 4));
    check_changes(renderer, "set_vertices", "scene, geometry, 1 meshes");
    add_built(renderer, "square", builder_of(NULL, square_geometry(1)), NULL);
    check_changes(renderer, "add", "scene, geometry, 1 meshes");
    CHECK(gesso_renderer_remove(renderer, "square"));
    check_changes(renderer, "remove", "scene, geometry, 0 meshes");
}

static gesso_texture shadow_atlas;
static uint32_t shadow_maps_drawn;

static void update_shadow_map(gesso_frame *frame)
{
    if (!shadow_atlas.id)
        shadow_atlas = drw->create_texture(frame, &(gesso_texture_desc){GESSO_DEPTH, 32, 32});
    const gesso_view view = {{0, 0, 2}, {0, 0, -1}, {0, 1, 0}, .height = 3, .clip_end = 4, .tile = {0, 0, 32}};
    shadow_maps_drawn = drw->draw_shadows(frame, &(gesso_shadows_desc){shadow_atlas, .views = &view, .view_count = 1});
}

TEST(a_shadow_map_is_drawn_again_only_after_an_edit_to_a_caster)
{
    static const struct {
        const char *key, *value;
        uint32_t maps;
    } edits[] = {{"world.color", "[1, 0, 0]", 0},
                 {"materials.paint.base_color", "[0, 1, 0]", 0},
                 {"materials.paint.alpha", "0.5", 1},
                 {"materials.paint.alpha", "0.25", 1},
                 {"objects.left.shadow", "false", 1}};
    shadow_atlas = (gesso_texture){0};
    gesso_engine engine = {.flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_MATERIALS | GESSO_ENGINE_BLENDING};
    gesso_renderer *renderer = load(write_two_cards(), puppet(engine, update_shadow_map));
    draw(renderer, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        set_key(renderer, edits[i].key, edits[i].value);
        draw(renderer, 1);
        CHECK_THAT(shadow_maps_drawn == edits[i].maps, "%s draws %u maps", edits[i].key, shadow_maps_drawn);
    }
    CHECK(gesso_renderer_place(renderer, "right", MOVED(0, 0.25, 0)));
    draw(renderer, 1);
    CHECK(shadow_maps_drawn == 1);
}

TEST(a_hidden_mesh_is_kept_only_within_the_budget)
{
    for (int mebibytes = 0; mebibytes <= 1; mebibytes++) {
        gesso_renderer *renderer = load_watched();
        set_key(renderer, "render.cache_size", text("%d", mebibytes));
        sighting before = watch(renderer);
        set_key(renderer, "objects.left.hide", "true");
        set_key(renderer, "objects.left.hide", "false");
        sighting after = watch(renderer);
        CHECK(count_new_meshes(&before, &after) == (mebibytes ? 0 : 1));
    }
}

TEST(a_file_that_is_placed_a_thousand_times_has_its_meshes_once)
{
    enum { COUNT = 1000 };
    gesso_renderer *renderer = load(NULL, watching_engine());
    const char *path = write_two_cards();
    for (int i = 0; i < COUNT; i++) {
        CHECK(gesso_renderer_add(renderer, &(gesso_part_desc){text("%d", i), i % 2 ? path : text("./%s", path)}));
        CHECK(gesso_renderer_place(renderer, text("%d/left", i), MOVED(2 + i, 0, 0)));
    }
    gesso_scene_info all = watch(renderer).info;
    CHECK(all.instance_count == 2 * COUNT && all.mesh_count == 2);
    for (int i = 1; i < COUNT; i++)
        CHECK(gesso_renderer_remove(renderer, text("%d", i)));
    check_changes(renderer, "remove", "scene, geometry, 0 meshes");
    CHECK(seen.info.instance_count == 2);
}

TEST(removing_a_part_ends_the_edits_to_its_own_objects_only)
{
    gesso_renderer *renderer = load(NULL, "");
    gesso_builder *square = builder_of(NULL, square_geometry(0.5F));
    for (const char *const *name = (const char *[]){"a", "ab", NULL}; *name; name++) {
        add_built(renderer, *name, square, NULL);
        CHECK(gesso_renderer_place(renderer, *name, MOVED(0.75, 0, 0)));
        CHECK(gesso_renderer_set_vertices(renderer, *name, square_corners(0.25F), 4));
    }
    CHECK(gesso_renderer_remove(renderer, "a"));
    add_built(renderer, "a", square, NULL);
    image frame = draw(renderer, 1);
    CHECK_NEAR(area(frame), 0.25 + 0.0625, 0.005);
    CHECK_NEAR(center(frame, 0), 0.75 * 0.0625 / (0.25 + 0.0625), 0.005);
}

TEST(new_vertices_outlast_a_key_that_has_the_file_read_again)
{
    gesso_renderer *renderer = load(write_two_cards(), "objects: {right: {hide: true}}");
    const float strip[] = {0, 0, 0, 0.5F, 0, 0, 0, 0.5F, 0, 0.5F, 0.5F, 0};
    CHECK(gesso_renderer_set_vertices(renderer, "left", strip, 4));
    set_key(renderer, "scene.roots", "[.]");
    CHECK_NEAR(area(draw(renderer, 1)), 0.25, 0.005);
}

TEST(objects_that_share_a_moving_geometry_each_keep_their_place)
{
    gesso_geometry_desc moving = square_geometry(0.5F);
    float both_times[2][4][3];
    memcpy(both_times[0], moving.positions, sizeof both_times[0]);
    memcpy(both_times[1], square_corners(1), sizeof both_times[1]);
    moving.positions = both_times[0][0];
    moving.times = (const double[]){0, 1};
    moving.time_count = 2;
    gesso_builder *builder = test_builder(NULL);
    const uint32_t geometries[] = {gesso_builder_geometry(builder, &moving),
                                   gesso_builder_geometry(builder, &(gesso_geometry_desc){0})};

    /* The two lists differ, so each object has a mesh of its own with the same geometry in it. */
    gesso_builder_object(builder, &(gesso_object_desc){"one", .transforms = MOVED(-0.5, 0, 0), .geometries = geometries,
                                                       .geometry_count = 1});
    gesso_builder_object(builder, &(gesso_object_desc){"two", .transforms = MOVED(0.5, 0, 0), .geometries = geometries,
                                                       .geometry_count = 2});
    gesso_renderer *renderer = load(NULL, "");
    add_built(renderer, "pair", builder, NULL);
    image frame = draw(renderer, 13);
    CHECK_NEAR(area(frame), 2 * 0.75 * 0.75, 0.01);
    CHECK_NEAR(center(frame, 0), 0, 0.005);
}

TEST(a_refused_description_leaves_the_builder_as_it_was)
{
    gesso_context *context = test_context();
    gesso_builder *builder = test_builder(context);
    const double late[] = {9};
    gesso_geometry_desc geometry = square_geometry(0.5F);
    geometry.times = late;
    geometry.time_count = 1;
    geometry.elements = (const uint32_t[]){0, 1, 2, 0, 2, 4};
    CHECK(!gesso_builder_geometry(builder, &geometry));
    CHECK_HAS(gesso_last_error(context), "an index is 4, but there are only 4 vertices");
    CHECK(!gesso_builder_object(
        builder, &(gesso_object_desc){"bad", .transforms = MOVED(0, NAN, 0), .times = late, .time_count = 1}));

    gesso_renderer *renderer = load(NULL, "");
    CHECK(!gesso_renderer_add(renderer, &(gesso_part_desc){"", .builder = builder}));
    const double ends[24] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0};
    CHECK(gesso_builder_object(builder, &(gesso_object_desc){"slider", .transforms = ends,
                                                             .times = (const double[]){0, 1}, .time_count = 2}) == 1);
    CHECK(gesso_renderer_add(renderer, &(gesso_part_desc){"part", .builder = builder, .loop = true}));
    CHECK(!gesso_builder_object(builder, &(gesso_object_desc){"late"}));
    CHECK_HAS(gesso_last_error(context), "takes no more");

    /* The loop lasts 1 second, and not the 9 of the refused descriptions. */
    double rows[12];
    CHECK(gesso_renderer_locate(renderer, "part/slider", 1 + 24 + 6, rows));
    CHECK_NEAR(rows[3], 0.25, 1e-9);
}

TEST(the_builder_says_what_is_wrong_with_a_geometry)
{
    const float *corners = square_corners(1);
    const struct {
        gesso_geometry_desc geometry;
        const char *message;
    } cases[] = {
        {{.kind = 7}, "no kind of geometry"},
        {{.vertex_count = 4}, "lacks its positions"},
        {{.vertex_count = UINT32_MAX, .positions = corners}, "more than"},
        {{.vertex_count = 1, .positions = (const float[]){0, NAN, 0}}, "NaN"},
        {{.material = 1}, "no material 1"},
        {{.time_count = 2}, "times must"},
        {{.times = (const double[]){1, 1}, .time_count = 2}, "times must"},
        {{.begin = 2, .end = 1}, "begin before it ends"},
        {{GESSO_CURVES, 0, 4, corners, (const uint32_t[]){3, 1}, 2}, "curve 1 has fewer than 2"},
        {{GESSO_CURVES, 0, 4, corners, (const uint32_t[]){UINT32_MAX, 5}, 2}, "and there are 4"},
        {{GESSO_POINTS, 0, 1, corners, .widths = (const float[]){-1}}, "not negative"},
        {{GESSO_POINTS, 0, 1, corners, .attributes = (const gesso_attribute[]){{"NORMAL", 2, corners}, {0}}}, "not 2"},
        {{GESSO_POINTS, 0, 1, corners, .attributes = (const gesso_attribute[]){{"_HEAT", 1}, {0}}}, "finite values"},
    };
    gesso_context *context = test_context();
    gesso_builder *builder = test_builder(context);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        CHECK(!gesso_builder_geometry(builder, &cases[i].geometry));
        CHECK_HAS(gesso_last_error(context), cases[i].message);
    }
}

static gesso_renderer *load_in(gesso_context *context, const char *path)
{
    gesso_profile *profile = gesso_profile_new(context, NULL);
    gesso_profile_set(profile, "engine", "clay");
    gesso_profile_set(profile, "render", "{size: [64, 64], samples: 64, transparent: true}");
    gesso_profile_set(profile, "camera", "{position: [0, 0, 5], target: [0, 0, 0], orthographic: true, height: 2}");
    gesso_renderer *renderer = keep_with(gesso_renderer_new(profile), (GDestroyNotify)gesso_renderer_free);
    gesso_profile_free(profile);
    REQUIRE(renderer && gesso_renderer_load(renderer, path), "%s", gesso_last_error(context));
    return renderer;
}

TEST(an_edit_that_a_strict_context_refuses_for_a_warning_changes_nothing)
{
    gesso_context_desc desc = {GESSO_ABI_VERSION, build_path(".libs/" GESSO_HOME_NAME), .strict = true};
    gesso_context *context = keep_with(gesso_context_new(&desc), (GDestroyNotify)gesso_context_free);
    gesso_renderer *renderer = load_in(context, write_two_cards());
    for (int attempt = 0; attempt < 2; attempt++) {
        CHECK(!gesso_renderer_set(renderer, "objects", "{left: {hide: true}, nobody: {hide: true}}"));
        CHECK_HAS(gesso_last_error(context), "nobody");
        CHECK_NEAR(area(draw(renderer, 1)), 1.25, 0.02);
    }
    model *empty = model_new();
    model_floats(empty, "SCALAR", 1, (float[]){0});
    CHECK(!gesso_renderer_load(renderer, model_save(empty, "empty.glb")));
    CHECK_HAS(gesso_last_error(context), "nothing to draw");
    CHECK_NEAR(area(draw(renderer, 1)), 1.25, 0.02);
}

TEST(a_renderer_is_edited_while_another_of_its_context_draws_the_same_file)
{
    gesso_context *context = test_context();
    gesso_renderer *drawing = load_in(context, NULL);
    gesso_renderer *edited = load_in(context, NULL);
    gesso_part_desc cards = {"cards", write_two_cards()};
    CHECK(gesso_renderer_add(drawing, &cards));
    image expected = draw(drawing, 1);

    CHECK(gesso_renderer_start(drawing, 1));
    CHECK(!gesso_renderer_remove(drawing, "cards"));
    CHECK(gesso_renderer_add(edited, &cards));
    set_key(edited, "objects.cards/left.hide", "true");
    CHECK_NEAR(area(draw(edited, 1)), 0.25, 0.02);
    CHECK(gesso_renderer_remove(edited, "cards"));
    set_key(edited, "render.cache_size", "0");

    image finished = expected;
    finished.source = keep_with(gesso_renderer_finish(drawing), (GDestroyNotify)gesso_picture_free);
    REQUIRE(finished.source, "%s", gesso_last_error(context));
    CHECK_NEAR(difference(pass(finished, "color"), expected), 0, 0);
    CHECK(gesso_renderer_start(drawing, 1)); /* The end of the test frees it while it draws. */
}

static gesso_renderer *cancelled_renderer;
static int rounds_drawn;

/* Each round is as bright as its number, which counts from 1. The second one cancels the frame. */
static void cancel_in_second_round(gesso_frame *frame)
{
    rounds_drawn++;
    float level = (float)rounds_drawn;
    drw->draw_batch_list(frame, drw->create_material_batches(frame, 0), 0,
                         GESSO_INPUTS({"level", GESSO_FLOAT, &level}));
    if (rounds_drawn == 2)
        gesso_renderer_cancel(cancelled_renderer);
}

TEST(a_cancelled_frame_is_the_mean_of_its_rounds_with_whole_mattes)
{
    const gesso_shader_desc *shaders =
        SHADERS({"level", GESSO_SHADER_SURFACE, .inputs = VARIABLES({"level", GESSO_FLOAT}),
                 .fragment = GLSL("void surface(gesso_surface s) { color = vec4(vec3(level), 1.0); }")});
    for (const char *const *rasteriser = (const char *[]){"auto", "device", NULL}; *rasteriser; rasteriser++) {
        const char *engine = puppet((gesso_engine){.shaders = shaders}, cancel_in_second_round);
        cancelled_renderer =
            load(write_two_cards(), text("%srender: {samples: 96, passes: [crypto_object]}\ndevice: {visibility: %s}",
                                         engine, *rasteriser));
        rounds_drawn = 0;
        CHECK(gesso_renderer_start(cancelled_renderer, 1));
        image frame = {.width = SIDE, .height = SIDE};
        frame.source = keep_with(gesso_renderer_finish(cancelled_renderer), (GDestroyNotify)gesso_picture_free);
        REQUIRE(frame.source, "%s", last_error());
        CHECK(rounds_drawn == 3);
        CHECK_NEAR(at(pass(frame, "color"), -0.5, 0)[0], (1 + 2 + 3) / 3.0, 0.01);
        CHECK_NEAR(area(matte(frame, "crypto_object", "left")), 1, 0.01);
        draw(cancelled_renderer, 1);
        CHECK(rounds_drawn == 3 + 96 / 16);
    }
}
