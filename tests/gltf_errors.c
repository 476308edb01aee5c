/* What the reader makes of broken files. */
#include "tests/support/view.h"

#include <string.h>

static model *triangle(void)
{
    model *scene = model_new();
    model_floats(scene, "VEC3", 3, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0});
    model_add(scene, "accessors",
              text("{'bufferView': %d, 'componentType': 5121, 'type': 'SCALAR', 'count': 3}",
                   model_view(scene, (uint8_t[]){0, 1, 2, 3}, 4)));
    model_object(scene, "triangle", "paint", "{'indices': 1, 'attributes': {'POSITION': 0}}");
    return scene;
}

/* NULL if it loads. */
static const char *complaint(gesso_context *context, const char *path)
{
    gesso_profile *profile = gesso_profile_new(context, NULL);
    const char *report = keep(gesso_scene_json(profile, path));
    gesso_profile_free(profile);
    return report ? NULL : gesso_last_error(context);
}

TEST(each_broken_rule_is_named_with_its_place)
{
    static const char *const cases[][3] = {
        {"asset/version", "'1.0'", "glTF 1.0"},
        {"extensionsRequired", "['KHR_interactivity']", "requires the extension KHR_interactivity"},
        {"textures", "[{'extensions': {'KHR_texture_basisu': {}}}]", "gltf-transform"},
        {"nodes/0/mesh", "1", "nodes[0]"},
        {"nodes/0/mesh", "-1", "nodes[0]"},
        {"nodes/0/children", "[0]", "nodes form a cycle"},
        {"nodes/0/scale", "[1, 1]", "scale"},
        {"nodes/0/translation", "'left'", "translation"},
        {"scene", "3", "scene"},
        {"accessors/0/count", "4", "accessor 0 reaches past"},
        {"accessors/0/count", "1e15", "meshes[0]: count must be"},
        {"accessors/0/componentType", "5124", "componentType"},
        {"accessors/0/type", "'VEC2'", "POSITION"},
        {"accessors/1/byteOffset", "1", "meshes[0]"},
        {"bufferViews/0/byteLength", "4096", "buffer view 0 reaches past"},
        {"meshes/0/primitives/0/mode", "7", "mode"},
        {"meshes/0/primitives/0/material", "1", "material"},
        {"materials/0/normalTexture", "{'index': 0}", "materials[0]"},
    };
    gesso_context *context = test_context();
    CHECK(!complaint(context, model_save(triangle(), "good.gltf")));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        model *scene = triangle();
        model_set(scene, cases[i][0], cases[i][1]);
        const char *message = complaint(context, model_save(scene, "bad.gltf"));
        CHECK_HAS(message, "bad.gltf: ");
        CHECK_HAS(message, cases[i][2]);
    }
}

TEST(a_position_that_is_not_finite_is_an_error)
{
    model *scene = triangle();
    memcpy(scene->buffer->data, &(float){NAN}, 4);
    CHECK_HAS(complaint(test_context(), model_save(scene, "nan.glb")), "finite");
}

TEST(a_file_cut_anywhere_is_an_error)
{
    gesso_context *context = test_context();
    size_t size;
    const char *whole = read_file(model_save(triangle(), "whole.glb"), &size);
    for (size_t length = 0; length < size; length += 7)
        CHECK_HAS(complaint(context, write_bytes("cut.glb", whole, length)), "cut.glb: ");
}

TEST(a_changed_digit_gives_a_picture_or_a_message)
{
    size_t size;
    const char *whole = read_file(data_path("models/AnimatedMorphCube.glb"), &size);
    GRand *random = keep_with(g_rand_new_with_seed(1), (GDestroyNotify)g_rand_free);
    gesso_renderer *renderer = load(write_bytes("changed.glb", whole, size), "camera: null");
    int drawn = 0, tries = 400;
    for (int i = 0; i < tries; i++) {
        char *copy = keep(g_memdup2(whole, size)), *place;
        do
            place = copy + g_rand_int_range(random, 0, (int)size);
        while (!g_ascii_isdigit(*place));
        *place = (char)g_rand_int_range(random, '0', '9' + 1);
        bool loaded = gesso_renderer_load(renderer, write_bytes("changed.glb", copy, size));
        drawn += loaded && keep_with(gesso_renderer_draw(renderer, 9), (GDestroyNotify)gesso_picture_free);
    }
    CHECK_THAT(drawn > 0 && drawn < tries, "%d of %d were drawn", drawn, tries);
}

TEST(a_very_deep_hierarchy_loads)
{
    enum { DEPTH = 50000 };
    model *scene = triangle();
    for (int i = 0; i < DEPTH; i++)
        json_array_append_new(json_at(scene->root, "nodes"),
                              json_pack("{s[i] s[fii]}", "children", i, "translation", -1e-5, 0, 0));
    CHECK_NEAR(center(render(scene, ""), 0), 1 / 3.0 - 0.5, 0.005);
}

TEST(a_missing_texture_is_a_warning_that_strict_makes_a_failure)
{
    model *scene = triangle();
    model_add(scene, "images", "{'uri': 'gone.png'}");
    model_save(scene, "scene.gltf");
    CHECK_FAILS(1, "gone.png", "gesso render scene.gltf -s 'render.size=[8, 8]' --strict -o out.png");
    CHECK(!exists("out.png"));
    CHECK_FAILS(0, "warning: ", "gesso render scene.gltf -s 'render.size=[8, 8]' -o out.png");
    CHECK(exists("out.png"));
}
