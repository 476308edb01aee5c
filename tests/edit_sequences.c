/*
 * A picture depends on what the scene holds, and never on the edits that led there.
 *
 * Each test makes a seeded sequence of random edits to one renderer, and draws between them so that its caches fill. It
 * also notes the state that the edits should leave. Every few edits, a new renderer in another context is given only
 * that state, and the two must draw the same. $GESSO_TEST_SEED picks other sequences.
 */
#include "tests/support/built.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <string.h>

enum { EDITS = 48, EDITS_PER_COMPARISON = 4, MOST_VALUES = 4, LAST_FRAME = 30 };

#define TOLERANCE 0.002

/* A mapping merges with the one before, so all values of a key have the same fields. */
static const struct {
    const char *name;
    const char *values[MOST_VALUES];
} keys[] = {
    {"engine", {"clay", "workbench", "eevee", "tracer"}},
    {"scene.add.extra", {"{file: prop.glb, position: [0, 1, 0]}", "{file: other.glb, position: [1, 0, 1]}"}},
    {"scene.loop", {"true"}},
    {"scene.animation", {"none"}},
    {"scene.unit", {"2"}},
    {"render.size", {"[20, 28]", "[32, 16]"}},
    {"render.samples", {"1", "8"}},
    {"render.transparent", {"true"}},
    {"render.fps", {"12"}},
    {"render.first_frame", {"5"}},
    {"render.shutter", {"0.5"}},
    {"render.cache_size", {"0"}},
    {"camera.position", {"[2, 2, 5]", "[-3, 1, 4]"}},
    {"camera.azimuth", {"-40", "100"}},
    {"camera.fov", {"50"}},
    {"world.color", {"[0.3, 0.5, 0.9]", "[0, 0, 0]"}},
    {"world.hdri", {"sky.exr"}},
    {"world.rotation", {"90"}},
    {"world.strength", {"0.4"}},
    {"background.top", {"[1, 0, 0]"}},
    {"lights.scale", {"0.3"}},
    {"lights.edit.lamp.color", {"[1, 0.2, 0.2]"}},
    {"lights.add.key",
     {"{type: directional, position: [1, 3, 2], intensity: 2}", "{type: spot, position: [-1, 3, 2], intensity: 20}",
      "{type: rect, position: [0, 3, 1], intensity: 9}"}},
    {"objects.card.hide", {"true"}},
    {"objects.card.camera", {"false"}},
    {"objects.leaf.shadow", {"false"}},
    {"objects.walker.holdout", {"true"}},
    {"objects.first.hide", {"true"}},
    {"layers.props", {"{objects: ['*/*'], shadow: false}", "{objects: [card], shadow: false}"}},
    {"collections.both", {"[card, leaf]"}},
    {"materials.paint.base_color", {"[0.9, 0.1, 0.1]", "[0.1, 0.9, 0.1]"}},
    {"materials.paint.emission", {"[2, 1, 0]"}},
    {"materials.paint.transmission", {"1"}},
    {"materials.paint.alpha", {"0.5", "0.2"}},
    {"materials.foliage.alpha", {"0.1"}},
    {"materials.ground.roughness", {"0.1"}},
    {"color.manage.materials", {"false"}},
    {"cryptomatte.ranks", {"4"}},
    {"device.visibility", {"device"}},
    {"engines.workbench.shadows", {"true", "false"}},
    {"engines.eevee.ao", {"true", "false"}},
};
enum { KEY_ENGINE, KEY_EXTRA_PART, KEYS = G_N_ELEMENTS(keys) };

static const char *const part_names[] = {"first", "second", "third"};
typedef enum { ABSENT, FROM_FILE, FROM_BUILDER } part_source;
enum { PARTS = G_N_ELEMENTS(part_names), IN_MAIN_FILE = -1, IN_EXTRA_PART = -2 };

/* Every mesh has four vertices. */
static const struct {
    const char *name;
    int part;
    part_source has_mesh_if; /* For an object of `part_names`. */
    bool is_child;           /* It exists only where it has a mesh. */
} objects[] = {
    {"lamp", IN_MAIN_FILE},
    {"card", IN_MAIN_FILE},
    {"leaf", IN_MAIN_FILE},
    {"walker", IN_MAIN_FILE},
    {"extra/prop", IN_EXTRA_PART},
    {"first", 0, FROM_BUILDER},
    {"first/prop", 0, FROM_FILE, true},
    {"second", 1, FROM_BUILDER},
    {"second/prop", 1, FROM_FILE, true},
    {"third", 2, FROM_BUILDER},
};
enum { OBJECT_LAMP, OBJECTS = G_N_ELEMENTS(objects) };

typedef struct {
    part_source source;
    double transform[12], offset;
    bool loop;
} part_state;

typedef struct {
    int place_count; /* 1 for all frames, or 2 for the first and the last. */
    double places[2][12];
    const float *vertices; /* NULL unless they have been set. */
} object_state;

typedef struct {
    GRand *random;
    GString *history;
    gesso_context *context, *reference_context;
    gesso_renderer *edited;

    const char *values[KEYS];
    part_state parts[PARTS];
    object_state objects[OBJECTS];
} trial;

/* The files -------------------------------------------------------------------------------------------------------- */

static void slide(model *scene, int node)
{
    model_animate(scene, node, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 0.5F}),
                  model_floats(scene, "VEC3", 2, (float[]){0, 0, 0, 0.6F, 0.3F, 0}));
}

static void write_prop(const char *path, float height)
{
    model *scene = model_new();
    int prop = QUAD(scene, "prop", "paint", -0.3F, 0, 0.3F, height, 0);
    int target = model_floats(scene, "VEC3", 4, (float[12]){[7] = 0.4F});
    model_set(scene, "meshes/0/primitives/0/targets", text("[{'POSITION': %d}]", target));
    model_set(scene, "meshes/0/weights", "[0.5]");
    slide(scene, prop);
    model_save(scene, path);
}

static void write_files(void)
{
    write_row("sky.exr", 2, (const float[][4]){{2, 1, 0.2F, 1}, {0.1F, 0.3F, 1, 1}});
    write_prop("prop.glb", 0.5F);
    write_prop("other.glb", 0.9F);
    write_row("leaf.exr", 2, (const float[][4]){{0, 0, 0, 0}, {0.2F, 0.8F, 0.1F, 1}});
    RUN("gesso convert leaf.exr -o leaf.png");

    model *scene = model_new();
    QUAD(scene, "wall", "ground", -2, -1, 2, 2, -0.8F);
    QUAD(scene, "card", "paint", -1, 0, -0.2F, 1, 0);
    QUAD(scene, "leaf", "foliage", 0, 0, 1, 1, 0.4F);
    slide(scene, QUAD(scene, "walker", "paint", -0.5F, -0.8F, 0.2F, -0.2F, 0.2F));
    model_lambert(scene, "ground", 0.6);
    model_lambert(scene, "paint", 0.8);
    model_add(scene, "images", "{'uri': 'leaf.png'}");
    model_add(scene, "textures", "{'source': 0}");
    model_set(scene, "materials/2/pbrMetallicRoughness", "{'baseColorTexture': {'index': 0}, 'metallicFactor': 0}");
    model_set(scene, "materials/2/alphaMode", "'MASK'");
    model_light(scene, "lamp", "{'type': 'point', 'intensity': 8}", "[0.5, 1.5, 2]");
    model_save(scene, "main.glb");
}

/* Giving a state to a renderer ------------------------------------------------------------------------------------- */

static void require(const trial *self, bool succeeded)
{
    REQUIRE(succeeded, "%s%s, after%s", gesso_last_error(self->context), gesso_last_error(self->reference_context),
            self->history->str);
}

static gesso_renderer *start_renderer(const trial *self, gesso_context *context)
{
    gesso_profile *profile = gesso_profile_new(context, NULL);
    gesso_profile_set(profile, "render",
                      "{size: [24, 24], samples: 4, passes: [crypto_object, crypto_material, crypto_asset]}");
    for (int key = 0; key < KEYS; key++)
        if (self->values[key])
            gesso_profile_set(profile, keys[key].name, self->values[key]);
    if (context == self->reference_context) /* Only its compiled programs outlast a renderer. */
        gesso_profile_set(profile, "render.cache_size", "0");
    gesso_renderer *renderer = gesso_renderer_new(profile);
    gesso_profile_free(profile);
    require(self, renderer && gesso_renderer_load(renderer, "main.glb"));
    return renderer;
}

static void give_part(const trial *self, gesso_renderer *renderer, int index)
{
    const part_state *part = &self->parts[index];
    gesso_part_desc desc = {part_names[index], .transform = part->transform, .offset = part->offset,
                            .loop = part->loop};
    if (part->source == FROM_FILE)
        desc.path = "prop.glb";
    else
        desc.builder = builder_of(self->context, square_geometry(0.6F));
    require(self, gesso_renderer_add(renderer, &desc));
}

static void give_places(const trial *self, gesso_renderer *renderer, int index)
{
    const object_state *object = &self->objects[index];
    const char *name = objects[index].name;
    require(self, gesso_renderer_place(renderer, name, object->place_count == 1 ? object->places[0] : NULL));
    if (object->place_count < 2)
        return;
    require(self, gesso_renderer_place_at(renderer, name, LAST_FRAME, object->places[1]));
    require(self, gesso_renderer_place_at(renderer, name, 1, object->places[0]));
}

static gesso_renderer *start_reference(const trial *self)
{
    gesso_renderer *renderer = start_renderer(self, self->reference_context);
    for (int i = 0; i < PARTS; i++)
        if (self->parts[i].source != ABSENT)
            give_part(self, renderer, i);
    for (int i = 0; i < OBJECTS; i++) {
        if (self->objects[i].vertices)
            require(self, gesso_renderer_set_vertices(renderer, objects[i].name, self->objects[i].vertices, 4));
        if (self->objects[i].place_count)
            give_places(self, renderer, i);
    }
    return renderer;
}

/* Random edits ----------------------------------------------------------------------------------------------------- */

static int pick(const trial *self, int count)
{
    return g_rand_int_range(self->random, 0, count);
}

static double between(const trial *self, double low, double high)
{
    return g_rand_double_range(self->random, low, high);
}

static void pick_transform(const trial *self, double rows[12])
{
    double angle = between(self, -0.8, 0.8);
    const double turned[12] = {cos(angle), 0, sin(angle), 0, 0, 1, 0, 0, -sin(angle), 0, cos(angle), 0};
    memcpy(rows, turned, sizeof turned);
    rows[3] = between(self, -1, 1);
    rows[7] = between(self, -0.5, 1);
    rows[11] = between(self, 0, 1.5);
}

static bool has_mesh(const trial *self, int object)
{
    int part = objects[object].part;
    if (part == IN_MAIN_FILE)
        return object != OBJECT_LAMP;
    if (part == IN_EXTRA_PART)
        return self->values[KEY_EXTRA_PART] != NULL;
    return self->parts[part].source == objects[object].has_mesh_if;
}

static bool object_exists(const trial *self, int object)
{
    int part = objects[object].part;
    if (part >= 0 && !objects[object].is_child)
        return self->parts[part].source != ABSENT;
    return object == OBJECT_LAMP || has_mesh(self, object);
}

static int pick_object(const trial *self, bool (*suits)(const trial *self, int object))
{
    int object = pick(self, OBJECTS);
    while (!suits(self, object))
        object = pick(self, OBJECTS);
    return object;
}

static void forget_removed_objects(trial *self)
{
    for (int i = 0; i < OBJECTS; i++)
        if (!object_exists(self, i))
            self->objects[i] = (object_state){0};
}

static void change_key(trial *self, int key, const char *value)
{
    g_string_append_printf(self->history, " set(%s: %s)", keys[key].name, value ? value : "null");
    require(self, gesso_renderer_set(self->edited, keys[key].name, value ? value : "null"));
    self->values[key] = value;
    forget_removed_objects(self);
}

/* The engine's key is left to the test, so that each engine gets its share of the edits. */
static void edit_key(trial *self)
{
    int key = pick(self, 8) == 0 ? KEY_EXTRA_PART : KEY_EXTRA_PART + pick(self, KEYS - KEY_EXTRA_PART);
    const char *value = keys[key].values[pick(self, MOST_VALUES)];
    change_key(self, key, value || self->values[key] ? value : keys[key].values[0]);
}

static void edit_part(trial *self)
{
    int index = pick(self, PARTS);
    part_state *part = &self->parts[index];
    if (part->source != ABSENT) {
        g_string_append_printf(self->history, " remove(%s)", part_names[index]);
        require(self, gesso_renderer_remove(self->edited, part_names[index]));
        part->source = ABSENT;
        forget_removed_objects(self);
        return;
    }
    part->source = pick(self, 2) ? FROM_FILE : FROM_BUILDER;
    part->offset = pick(self, 10);
    part->loop = pick(self, 2);
    pick_transform(self, part->transform);
    g_string_append_printf(self->history, " add(%s, %s)", part_names[index],
                           part->source == FROM_FILE ? "file" : "mesh");
    give_part(self, self->edited, index);
}

static void edit_place(trial *self)
{
    int index = pick_object(self, object_exists);
    object_state *object = &self->objects[index];
    object->place_count = pick(self, 3);
    pick_transform(self, object->places[0]);
    pick_transform(self, object->places[1]);
    g_string_append_printf(self->history, " place(%s, %d places)", objects[index].name, object->place_count);
    give_places(self, self->edited, index);
}

static void edit_vertices(trial *self)
{
    int index = pick_object(self, has_mesh);
    float *vertices = keep(g_memdup2(square_corners(1), sizeof(float[4][3])));
    for (int i = 0; i < 4 * 3; i++)
        vertices[i] += (float)between(self, -0.3, 0.3);
    self->objects[index].vertices = vertices;
    g_string_append_printf(self->history, " set_vertices(%s)", objects[index].name);
    require(self, gesso_renderer_set_vertices(self->edited, objects[index].name, vertices, 4));
}

static void fail_to_edit(trial *self)
{
    static const char *const bad_keys[][2] = {
        {"engine", "none"},
        {"render.samples", "0"},
        {"scene.animation", "missing"},
        {"scene.add.extra", "{file: missing.glb}"},
        {"scene", "{unit: 3, add: {extra: null}, variant: missing}"},
        {"device.index", "63"},
    };
    gesso_renderer *renderer = self->edited;
    bool has_device = strcmp(self->values[KEY_ENGINE], "tracer") != 0;
    const char *const *bad = bad_keys[pick(self, (int)G_N_ELEMENTS(bad_keys) - !has_device)];
    g_string_append_printf(self->history, " fail(%s: %s)", bad[0], bad[1]);
    CHECK(!gesso_renderer_set(renderer, bad[0], bad[1]));
    CHECK(!gesso_renderer_load(renderer, "missing.glb"));
    CHECK(!gesso_renderer_add(renderer, &(gesso_part_desc){"fourth", "prop.glb", .animation = "missing"}));
    CHECK(!gesso_renderer_remove(renderer, "card"));
    CHECK(!gesso_renderer_place(renderer, "card", MOVED(NAN, 0, 0)));
    CHECK(!gesso_renderer_set_vertices(renderer, "card", (const float[12]){[11] = INFINITY}, 4));
}

/* The comparison --------------------------------------------------------------------------------------------------- */

static double pass_difference(const gesso_picture *a, const gesso_picture *b, const char *name)
{
    int32_t region[4], other_region[4];
    gesso_picture_region(a, region);
    gesso_picture_region(b, other_region);
    size_t channels = gesso_picture_read(a, name, NULL);
    if (!channels || channels != gesso_picture_read(b, name, NULL) || memcmp(region, other_region, sizeof region) != 0)
        return INFINITY;
    size_t count = channels * (size_t)region[2] * (size_t)region[3];
    g_autofree float *first = g_new(float, count);
    g_autofree float *second = g_new(float, count);
    gesso_picture_read(a, name, first);
    gesso_picture_read(b, name, second);
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_id = g_str_has_prefix(name, "crypto") && i % 2 == 0;
        if (is_id ? first[i] != second[i] : isnan(first[i] - second[i]))
            return INFINITY;
        most = fmax(most, fabsf(first[i] - second[i]));
    }
    return most;
}

static gesso_picture *draw_frame(const trial *self, gesso_renderer *renderer, int frame)
{
    gesso_picture *picture = keep_with(gesso_renderer_draw(renderer, frame), (GDestroyNotify)gesso_picture_free);
    require(self, picture != NULL);
    return picture;
}

static void compare(const trial *self, int frame)
{
    static const char *const passes[] = {"color", "crypto_object", "crypto_material", "crypto_asset"};
    gesso_picture *picture = draw_frame(self, self->edited, frame);
    gesso_renderer *reference = start_reference(self);
    gesso_picture *expected = draw_frame(self, reference, frame);
    gesso_renderer_free(reference);
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        double apart = pass_difference(picture, expected, passes[i]);
        REQUIRE(apart <= TOLERANCE, "%s differs by %g in frame %d, after%s", passes[i], apart, frame,
                self->history->str);
    }
}

static void free_history(void *history)
{
    g_string_free(history, true);
}

static void try_edits(const char *engine, uint32_t seed)
{
    static void (*const edits[])(trial *) = {edit_key,  edit_key,   edit_key,   edit_key,      edit_key,    edit_part,
                                             edit_part, edit_place, edit_place, edit_vertices, fail_to_edit};
    const char *other_seed = g_getenv("GESSO_TEST_SEED");
    const uint32_t seeds[] = {seed, other_seed ? g_str_hash(other_seed) : 0};
    write_files();
    trial self = {.random = keep_with(g_rand_new_with_seed_array(seeds, 2), (GDestroyNotify)g_rand_free),
                  .history = keep_with(g_string_new(""), free_history),
                  .context = test_context(),
                  .reference_context = test_context(),
                  .values[KEY_ENGINE] = engine};
    self.edited = keep_with(start_renderer(&self, self.context), (GDestroyNotify)gesso_renderer_free);
    int frame = 1;
    for (int count = 1; count <= EDITS; count++) {
        edits[pick(&self, G_N_ELEMENTS(edits))](&self);
        if (count == EDITS * 3 / 4 - 1) /* Another engine takes over for two edits. */
            change_key(&self, KEY_ENGINE, keys[KEY_ENGINE].values[seed % MOST_VALUES]);
        if (count == EDITS * 3 / 4 + 1)
            change_key(&self, KEY_ENGINE, engine);
        if (pick(&self, 4) == 0)
            frame = 1 + pick(&self, LAST_FRAME);
        if (count % EDITS_PER_COMPARISON == 0)
            compare(&self, frame);
        else if (pick(&self, 4) > 0)
            draw_frame(&self, self.edited, frame);
    }
}

TEST(clay_draws_after_any_edits_what_a_new_renderer_does)
{
    try_edits("clay", 1);
}

TEST(workbench_draws_after_any_edits_what_a_new_renderer_does)
{
    try_edits("workbench", 3);
}

TEST(eevee_draws_after_any_edits_what_a_new_renderer_does)
{
    try_edits("eevee", 4);
}

TEST(the_tracer_draws_after_any_edits_what_a_new_renderer_does)
{
    try_edits("tracer", 5);
}
