/* Cryptomatte, for an engine that knows nothing of it. */
#include "tests/support/engine.h"
#include "tests/support/pictures.h"

#include "drw/tally.h"

#include <string.h>

#define ALL_LAYERS "passes: [crypto_object, crypto_material, crypto_asset]"

static const char *const rasterisers[] = {"device: {visibility: auto}\n", "device: {visibility: device}\n",
                                          "device: {visibility: device, backend: gles}\n"};

static const char *white_engine(uint32_t flags)
{
    static const gesso_source white = {"white.glsl", "void surface(gesso_surface s) { color = vec4(1.0); }"};
    static const gesso_shader_desc shaders[] = {{"white", GESSO_SHADER_SURFACE, .fragment = &white}, {0}};
    return puppet((gesso_engine){.flags = flags, .shaders = shaders}, NULL);
}

TEST(ids_are_those_of_the_specification)
{
    CHECK(gesso_matte_id("torus") == 0xf19c73fd);
    CHECK(gesso_matte_id("bunny") == 0x13851a76);
    CHECK(gesso_matte_id("равнина") == 0x9623511e);
    CHECK(gesso_matte_id("Cube.181") == 0x00ca2567);
}

static model *chairs(void)
{
    model *scene = model_new();
    QUAD(scene, "seat", "oak", -0.803F, -0.5F, -0.101F, 0.5F, 0);
    QUAD(scene, "leg", "steel", -0.101F, -0.5F, 0.3F, 0.5F, 0);
    QUAD(scene, "stool", "oak", 0.41F, -0.25F, 0.91F, 0.25F, 0);
    model_add(scene, "nodes", "{'name': 'chair', 'children': [0, 1]}");
    return scene;
}

TEST(mattes_have_their_areas_and_add_up_to_alpha_whoever_rasterises)
{
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(rasterisers); i++) {
        image frame = render(chairs(), text("%s%srender: {samples: %d, " ALL_LAYERS "}", white_engine(0),
                                            rasterisers[i / 2], i % 2 ? 64 : 16));
        CHECK_NEAR(area(matte(frame, "crypto_object", "seat")), 0.702, 0.004);
        CHECK_NEAR(area(matte(frame, "crypto_material", "oak")), 0.952, 0.005);
        CHECK_NEAR(area(matte(frame, "crypto_asset", "chair")), 1.103, 0.004);
        CHECK_NEAR(difference(matte(frame, "crypto_object", NULL), frame), 0, 1e-3);
        CHECK_NEAR(difference(matte(frame, "crypto_asset", NULL), frame), 0, 1e-3);
    }
}

TEST(a_collection_is_an_asset)
{
    image frame = render(chairs(), "render: {" ALL_LAYERS "}\ncollections: {seating: [seat, 'sto*']}");
    CHECK_NEAR(area(matte(frame, "crypto_asset", "seating")), 0.952, 0.005);
    CHECK_NEAR(area(matte(frame, "crypto_asset", "chair")), 0.401, 0.005);
}

TEST(equal_ids_merge_before_the_cut_and_the_cut_stays_visible)
{
    /* Eight strips to a pixel: each its own object, and all of one material. */
    model *scene = model_new();
    for (int i = 0; i < 64; i++)
        QUAD(scene, text("strip%d", i), "paint", (float)(i - 32) / 256, -2, (float)(i - 31) / 256, 2, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(rasterisers); i++) {
        image frame =
            render(scene, text("%srender: {samples: 64, " ALL_LAYERS "}\ncryptomatte: {ranks: 2}", rasterisers[i]));
        CHECK_NEAR(at(matte(frame, "crypto_material", "paint"), 0, 0)[0], 1, 1e-6);
        CHECK_NEAR(at(matte(frame, "crypto_object", NULL), 0, 0)[0], 0.25, 0.07);
    }
}

TEST(a_late_large_id_evicts_the_smallest)
{
    drw_rank list[3] = {{1, 0.3F}, {2, 0.2F}, {3, 0.1F}};
    drw_tally(list, 3, (drw_rank[]){{4, 0.125F}, {4, 0.125F}}, 2);
    CHECK(list[0].id == 1 && list[1].id == 4 && list[2].id == 2);
    CHECK_NEAR(list[1].coverage, 0.25, 0);
}

static model *three_sheets(const char *mode)
{
    model *scene = model_new();
    QUAD(scene, "front", "silk", -2, -2, 2, 2, 2);
    QUAD(scene, "middle", "gauze", -2, -2, 2, 2, 1);
    QUAD(scene, "back", NULL, 0, -2, 2, 2, 0);
    for (int i = 0; i < 2; i++) {
        model_set(scene, text("materials/%d/alphaMode", i), mode);
        model_set(scene, text("materials/%d/pbrMetallicRoughness", i),
                  text("{'baseColorFactor': [1, 1, 1, %s]}", i ? "0.6" : "0.25"));
    }
    return scene;
}

TEST(a_surface_weighs_by_its_opacity_times_what_is_left)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rasterisers); i++) {
        image frame = render(three_sheets("'BLEND'"),
                             text("%s%srender: {" ALL_LAYERS "}", white_engine(GESSO_ENGINE_BLENDING), rasterisers[i]));
        CHECK_NEAR(at(matte(frame, "crypto_object", "front"), 0.5, 0)[0], 0.25, 0.002);
        CHECK_NEAR(at(matte(frame, "crypto_object", "middle"), 0.5, 0)[0], 0.75 * 0.6, 0.002);
        CHECK_NEAR(at(matte(frame, "crypto_object", "back"), 0.5, 0)[0], 0.75 * 0.4, 0.002);
        CHECK_NEAR(at(frame, -0.5, 0)[3], 0.7, 0.002);
        CHECK_NEAR(difference(matte(frame, "crypto_object", NULL), frame), 0, 0.002);
    }
}

TEST(cut_outs_count_for_engines_that_declare_them)
{
    image cut = render(three_sheets("'MASK'"), text("%srender: {" ALL_LAYERS "}", white_engine(GESSO_ENGINE_CUT_OUTS)));
    CHECK_NEAR(area(matte(cut, "crypto_object", "middle")), 4, 1e-6);
    image whole = render(three_sheets("'MASK'"), text("%srender: {" ALL_LAYERS "}", white_engine(0)));
    CHECK_NEAR(area(matte(whole, "crypto_object", "front")), 4, 1e-6);
}

TEST(skinned_morphed_and_instanced_models_have_mattes)
{
    const char *const models[] = {"Fox.glb", "AnimatedMorphCube.glb", "SimpleInstancing.glb"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        image frame = draw(load(data_path(text("models/%s", models[i])),
                                text("%srender: {" ALL_LAYERS "}\ncamera: {position: null, target: null, height: null}",
                                     white_engine(0))),
                           9);
        CHECK(area(frame) > 0.1);
        CHECK_NEAR(difference(matte(frame, "crypto_object", NULL), frame), 0, 1e-3);
    }
}

TEST(the_preview_gives_each_name_a_colour)
{
    gesso_renderer *renderer = load(model_save(chairs(), "chairs.glb"), "render: {" ALL_LAYERS "}");
    static uint8_t shown[SIDE][SIDE][4];
    draw(renderer, 1);
    CHECK(gesso_renderer_display(renderer, "crypto_material", **shown));
    CHECK(memcmp(shown[32][16], shown[32][52], 4) == 0 && memcmp(shown[32][16], shown[32][35], 3) != 0);
    CHECK(shown[32][16][3] == 255 && shown[1][1][3] == 0);
}

TEST(any_name_is_stable_unique_and_known_before_rendering)
{
    model *scene = model_new();
    const char *const given[] = {"twin", "twin", "twin.001", "a \\\"b\\\"\\n\\\\ 木", "node"};
    const char *const names[] = {"twin", "twin.002", "twin.001", "a \"b\"\n\\ 木", "node4"};
    for (int i = 0; i < 5; i++)
        QUAD(scene, given[i], NULL, (float)i, 0, (float)i + 1, 1, 0);
    json_object_del(json_at(scene->root, "nodes/4"), "name");
    model_save(scene, "names.glb");
    RUN("gesso render names.glb -s 'render={size: [32, 32], passes: [crypto_object]}' -o in.exr -o side.exr "
        "-s 'outputs={side.exr: {cryptomatte: {manifest: sidecar}}}'");
    json_t *info = parse_json(RUN("gesso info names.glb --json")),
           *sidecar = parse_json(read_file("side.CryptoObject.json", NULL));
    for (int i = 0; i < 5; i++) {
        const char *id = text("%08x", gesso_matte_id(names[i]));
        CHECK(g_strcmp0(json_string_value(json_at(info, text("objects/%d/name", i))), names[i]) == 0);
        CHECK(g_strcmp0(json_string_value(json_at(info, text("objects/%d/id", i))), id) == 0);
        CHECK(g_strcmp0(json_string_value(json_object_get(sidecar, names[i])), id) == 0);
    }
    CHECK(strcmp(RUN("gesso matte in.exr --list --json"), RUN("gesso matte side.exr --list --json")) == 0);
}

TEST(a_collision_is_a_warning)
{
    GHashTable *seen = keep_with(g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    int first = 0, second = 0;
    for (char name[32]; !first;) {
        g_snprintf(name, sizeof name, "object %d", ++second);
        first = GPOINTER_TO_INT(g_hash_table_lookup(seen, GUINT_TO_POINTER(gesso_matte_id(name))));
        g_hash_table_insert(seen, GUINT_TO_POINTER(gesso_matte_id(name)), GINT_TO_POINTER(second));
    }
    model *scene = model_new();
    QUAD(scene, text("object %d", first), NULL, 0, 0, 1, 1, 0);
    QUAD(scene, text("object %d", second), NULL, 1, 0, 2, 1, 0);
    CHECK_FAILS(1, "have the same id", "gesso render %s --strict -s 'render.passes=[crypto_object]' -o out.exr",
                model_save(scene, "twins.glb"));
}

TEST(a_lossy_exr_keeps_its_mattes_exact)
{
    model_save(chairs(), "chairs.glb");
    const char *const kinds[] = {"zip", "dwaa", "pxr24", "b44"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        RUN("gesso render chairs.glb -s 'render={size: [48, 48], passes: [crypto_object]}' "
            "-s output.exr_compression=%s -o all.exr && gesso matte all.exr leg -o %s.exr",
            kinds[i], kinds[i]);
        CHECK_NEAR(difference(stored("zip.exr"), stored(text("%s.exr", kinds[i]))), 0, 0);
    }
}
