/* The profile's keys that assemble a shot: `scene.add`, `scene.loop`, and the rules for objects and materials. */
#include "tests/support/built.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <string.h>

#define RENDER "gesso render -e clay -s 'render.size=[8, 8]' "

/* Its object `card` is a square of side 0.5 about the origin. */
static model *card(void)
{
    model *scene = model_new();
    QUAD(scene, "card", "paint", -0.25F, -0.25F, 0.25F, 0.25F, 0);
    model_set(scene, "materials/0/extensions", "{'KHR_materials_unlit': {}}");
    return scene;
}

/* Moves a node from x = 0 to x = 1 in one second, which is 24 frames. */
static model *sliding(model *scene, int node)
{
    model_animate(scene, node, "translation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 1}),
                  model_floats(scene, "VEC3", 2, (float[]){0, 0, 0, 1, 0, 0}));
    return scene;
}

static double x_of(gesso_renderer *renderer, const char *object, int frame)
{
    double rows[12];
    REQUIRE(gesso_renderer_locate(renderer, object, frame, rows), "%s", last_error());
    return rows[3];
}

static void write_swatch(const char *path, float red, float green)
{
    RUN("gesso convert %s -o %s", write_row("swatch.exr", 1, (const float[][4]){{red, green, 0, 1}}), path);
}

static const char *write_textured(const char *path, const char *texture)
{
    model *scene = card();
    model_add(scene, "images", text("{'uri': '%s'}", texture));
    model_add(scene, "textures", "{'source': 0}");
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorTexture': {'index': 0}}");
    return model_save(scene, path);
}

TEST(a_part_is_scaled_then_turned_about_x_y_and_z_then_moved)
{
    model_save(card(), "card.glb");
    gesso_renderer *renderer = load(
        NULL, "scene: {add: {a: {file: card.glb, scale: [2, 3, 4], rotation: [90, 90, 180], position: [5, 6, 7]}}}");

    /* The three turns take x to x, -z and -z; y to z, x and -x; and z to -y, -y and y. */
    const double expected[12] = {0, -3, 0, 5, 0, 0, 4, 6, -2, 0, 0, 7};
    double rows[12];
    REQUIRE(gesso_renderer_locate(renderer, "a/card", 1, rows), "%s", last_error());
    for (int i = 0; i < 12; i++)
        CHECK_NEAR(rows[i], expected[i], 1e-12);
}

TEST(each_part_is_an_asset_and_its_objects_have_its_name)
{
    image frame =
        draw(load(model_save(card(), "card.glb"), "render: {passes: [crypto_object, crypto_asset, crypto_material]}\n"
                                                  "scene: {add: {a: {file: card.glb, position: [-0.625, 0, 0]},"
                                                  " b: {file: card.glb, position: [0.625, 0, 0], scale: 0.5}}}"),
             1);
    CHECK_NEAR(area(matte(frame, "crypto_object", "card")), 0.25, 0.005);
    CHECK_NEAR(center(matte(frame, "crypto_object", "a/card"), 0), -0.625, 0.005);
    CHECK_NEAR(area(matte(frame, "crypto_asset", "b")), 0.0625, 0.005);

    /* The parts share their file's material, which is numbered because the main file has one of that name. */
    CHECK_NEAR(area(matte(frame, "crypto_material", "paint.001")), 0.25 + 0.0625, 0.01);
}

TEST(each_part_has_its_own_offset_and_loop)
{
    model_save(sliding(card(), 0), "card.glb");
    gesso_renderer *renderer = load("card.glb", "scene: {add: {late: {file: card.glb, offset: 12},"
                                                " looped: {file: card.glb, offset: 12, loop: true},"
                                                " early: {file: card.glb, offset: -1.5},"
                                                " still: {file: card.glb, animation: none}}}");
    for (int frame = -5; frame < 70; frame += 6) {
        double elapsed = frame - 1;
        CHECK_NEAR(x_of(renderer, "card", frame), CLAMP(elapsed / 24, 0, 1), 1e-6);
        CHECK_NEAR(x_of(renderer, "late/card", frame), CLAMP((elapsed - 12) / 24, 0, 1), 1e-6);
        CHECK_NEAR(x_of(renderer, "looped/card", frame), fmod(elapsed - 12 + 48, 24) / 24, 1e-6);
        CHECK_NEAR(x_of(renderer, "early/card", frame), CLAMP((elapsed + 1.5) / 24, 0, 1), 1e-6);
        CHECK_NEAR(x_of(renderer, "still/card", frame), 0, 0);
    }
}

TEST(the_main_file_loops_by_its_own_length_and_leaves_the_parts_alone)
{
    model_save(sliding(card(), 0), "card.glb");
    gesso_renderer *renderer = load("card.glb", "scene: {loop: true, add: {late: {file: card.glb, offset: 18}}}");
    CHECK_NEAR(x_of(renderer, "card", 1 + 24), 0, 1e-6);
    CHECK_NEAR(x_of(renderer, "card", 1 + 54), 0.25, 1e-6);
    CHECK_NEAR(x_of(renderer, "late/card", 1 + 54), 1, 1e-6);
}

TEST(each_placement_of_a_skin_follows_its_own_joints)
{
    model *scene = card();
    int joint = model_add(scene, "nodes", "{'name': 'bone'}");
    int weights = model_floats(scene, "VEC4", 4, (float[16]){1, [4] = 1, [8] = 1, [12] = 1});
    int joints = model_add(scene, "accessors",
                           text("{'bufferView': %d, 'componentType': 5121, 'type': 'VEC4', 'count': 4}",
                                model_view(scene, (uint8_t[16]){0}, 16)));
    model_set(scene, "meshes/0/primitives/0/attributes/WEIGHTS_0", text("%d", weights));
    model_set(scene, "meshes/0/primitives/0/attributes/JOINTS_0", text("%d", joints));
    model_add(scene, "skins", text("{'joints': [%d]}", joint));
    model_set(scene, "nodes/0/skin", "0");
    model_save(sliding(scene, joint), "skin.glb");
    image frame = draw(load("skin.glb", "render: {passes: [crypto_object]}\n"
                                        "scene: {add: {up: {file: skin.glb, position: [-1, 0.625, 0]},"
                                        " down: {file: skin.glb, position: [0, -0.625, 0], offset: 6}}}"),
                       13);
    CHECK_NEAR(center(matte(frame, "crypto_object", "card"), 0), 0.5, 0.005);
    CHECK_NEAR(center(matte(frame, "crypto_object", "up/card"), 0), -0.5, 0.005);
    CHECK_NEAR(center(matte(frame, "crypto_object", "up/card"), 1), 0.625, 0.005);
    CHECK_NEAR(center(matte(frame, "crypto_object", "down/card"), 0), 0.25, 0.005);
}

TEST(a_part_shows_only_its_default_scene_though_its_animation_morphs_another)
{
    model *scene = card();
    int outside = QUAD(scene, "outside", NULL, -1, -1, 1, 1, 0);
    model_set(scene, "meshes/1/primitives/0/targets",
              text("[{'POSITION': %d}]", model_floats(scene, "VEC3", 4, (float[12]){1})));
    int ramp = model_floats(scene, "SCALAR", 2, (float[]){0, 1});
    model_animate(scene, outside, "weights", "LINEAR", ramp, ramp);
    model_add(scene, "scenes", "{'nodes': [0]}");
    model_save(scene, "two.glb");
    CHECK_NEAR(area(draw(load(NULL, "scene: {add: {a: {file: two.glb}}}"), 13)), 0.25, 0.005);
}

static void write_with_variants(const char *path, const char *variants, int green)
{
    model *scene = card();
    model_add(
        scene, "materials",
        "{'pbrMetallicRoughness': {'baseColorFactor': [0, 0.5, 0, 1]}, 'extensions': {'KHR_materials_unlit': {}}}");
    model_set(scene, "extensions", text("{'KHR_materials_variants': {'variants': %s}}", variants));
    model_set(scene, "meshes/0/primitives/0/extensions",
              text("{'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [%d]}]}}", green));
    model_save(scene, path);
}

TEST(a_variant_is_chosen_by_its_name_in_every_file)
{
    write_with_variants("main.glb", "[{'name': 'green'}]", 0);
    write_with_variants("part.glb", "[{'name': 'plain'}, {'name': 'green'}]", 1);
    gesso_renderer *renderer =
        load("main.glb", TRACER "scene: {variant: green, add: {a: {file: part.glb, position: [0.625, 0, 0]}}}");
    image green = draw(renderer, 1);
    CHECK_RGB(at(green, 0, 0), 0, 0.5, 0, 1e-3);
    CHECK_RGB(at(green, 0.625, 0), 0, 0.5, 0, 1e-3);
    set_key(renderer, "scene.variant", "plain");
    CHECK_RGB(at(draw(renderer, 1), 0.625, 0), 1, 1, 1, 1e-3);
}

TEST(a_part_keeps_its_own_textures_and_is_read_again_when_one_changes)
{
    write_swatch("red.png", 1, 0);
    write_swatch("green.png", 0, 1);
    write_textured("part.glb", "green.png");
    gesso_renderer *renderer = load(write_textured("main.glb", "red.png"),
                                    TRACER "scene: {add: {a: {file: part.glb, position: [0.625, 0, 0]}}}");
    image frame = draw(renderer, 1);
    CHECK_RGB(at(frame, 0, 0), 1, 0, 0, 1e-3);
    CHECK_RGB(at(frame, 0.625, 0), 0, 1, 0, 1e-3);
    write_swatch("green.png", 1, 1);
    CHECK(gesso_renderer_load(renderer, "main.glb"));
    CHECK_RGB(at(draw(renderer, 1), 0.625, 0), 1, 1, 0, 1e-3);
}

TEST(no_output_replaces_the_texture_of_a_part)
{
    write_swatch("skin.png", 1, 0);
    write_textured("part.glb", "skin.png");
    model_save(card(), "main.glb");
    RUN("cp skin.png before.png");
    CHECK_FAILS(2, "skin.png", RENDER "main.glb -s scene.add.a.file=part.glb -o skin.png");
    RUN("cmp skin.png before.png");
}

static const char *status_when_skipping(void)
{
    RUN(RENDER "main.glb -s scene.add.a.file=part.glb -o out.png --skip-existing --report report");
    return json_string_value(json_at(read_json_lines("report"), "0/status"));
}

TEST(an_image_is_made_again_when_a_part_or_its_texture_changes)
{
    write_swatch("skin.png", 1, 0);
    write_textured("part.glb", "skin.png");
    model_save(card(), "main.glb");
    CHECK_HAS(status_when_skipping(), "written");
    CHECK_HAS(status_when_skipping(), "skipped");
    write_swatch("skin.png", 0, 1);
    CHECK_HAS(status_when_skipping(), "written");
    model_save(card(), "part.glb");
    CHECK_HAS(status_when_skipping(), "written");
    CHECK_HAS(status_when_skipping(), "skipped");
}

TEST(a_part_reads_only_its_own_folder_and_the_roots)
{
    write_swatch("skin.png", 1, 0);
    write_textured("props/part.glb", "../skin.png");
    CHECK_HAS(failure(model_save(card(), "main.glb"), "scene: {add: {a: {file: props/part.glb}}}"), "--root");

    /* A file that was read with a root is not taken from the cache once the root is gone. */
    gesso_renderer *renderer = load("main.glb", "scene: {roots: [.], add: {a: {file: props/part.glb}}}");
    CHECK(!gesso_renderer_set(renderer, "scene.roots", "null"));
    CHECK_HAS(last_error(), "--root");
}

TEST(a_bad_part_is_refused_by_its_key)
{
    const char *path = model_save(card(), "card.glb");
    CHECK_HAS(failure(path, "scene: {add: {a: {file: gone.glb}}}"), "scene.add.a.file");
    CHECK_HAS(failure(path, "scene: {add: {a: {position: [0, 0, 0]}}}"), "scene.add.a");
    CHECK_HAS(failure(path, "scene: {add: {a: {file: card.glb, animation: walk}}}"), "scene.add.a.animation");
}

TEST(a_rule_replaces_a_materials_factor_and_its_texture_still_multiplies)
{
    write_swatch("yellow.png", 1, 1);
    const char *path = write_textured("card.glb", "yellow.png");
    for (const char *const *engine = (const char *[]){EEVEE, TRACER, NULL}; *engine; engine++) {
        image frame = draw(load(path, text("%smaterials: {paint: {base_color: [0.5, 0.25, 1]}}", *engine)), 1);
        CHECK_RGB(at(frame, 0, 0), 0.5, 0.25, 0, 2e-3);
    }
    image blended = draw(load(path, EEVEE "materials: {paint: {alpha: 0.25}}"), 1);
    CHECK_NEAR(at(blended, 0, 0)[3], 0.25, 2e-3);
}

/* The sun comes from 45 degrees to the left, so a card 0.5 in front of the wall casts its shadow 0.5 to the right. */
TEST(a_rule_for_a_part_hides_it_from_the_camera_or_takes_its_shadow)
{
    model *blocker = model_new();
    QUAD(blocker, "card", "soot", -0.25F, -0.25F, 0.25F, 0.25F, 0.5F);
    model_lambert(blocker, "soot", 0);
    model_save(blocker, "card.glb");
    double lit = 0.5 * sqrt(0.5);
    for (const char *const *engine = (const char *[]){EEVEE, TRACER, NULL}; *engine; engine++) {
        gesso_renderer *renderer = load(
            model_save(grey_wall(), "wall.glb"),
            text("%sworld: {color: [0, 0, 0]}\nscene: {add: {a: {file: card.glb}}}\nobjects: {a: {camera: false}}\n"
                 "lights: {add: {sun: {type: directional, direction: [1, 0, -1], intensity: 3.14159}}}",
                 *engine));
        image unseen = draw(renderer, 1);
        CHECK_NEAR(at(unseen, -0.1, 0)[0], lit, 0.02);
        CHECK_NEAR(at(unseen, 0.5, 0)[0], 0, 0.02);
        CHECK_NEAR(at(pass(unseen, "depth"), 0, 0)[0], 5, 1e-3);

        set_key(renderer, "objects.a", "{camera: true, shadow: false}");
        image shadowless = draw(renderer, 1);
        CHECK_NEAR(at(shadowless, -0.1, 0)[0], 0, 0.02);
        CHECK_NEAR(at(shadowless, 0.5, 0)[0], lit, 0.02);
    }
}

TEST(a_texture_may_lie_on_a_third_uv_set)
{
    RUN("gesso convert %s -o halves.png", write_row("halves.exr", 2, (const float[][4]){{1, 0, 0, 1}, {0, 1, 0, 1}}));
    model *scene = card();
    model_add(scene, "images", "{'uri': 'halves.png'}");
    model_add(scene, "textures", "{'source': 0}");
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorTexture': {'index': 0, 'texCoord': 2}}");
    for (int set = 0; set <= 2; set++) {
        float u = set == 2 ? 0.75F : 0.25F; /* The centre of the green texel, or of the red one. */
        int uvs = model_floats(scene, "VEC2", 4, (float[]){u, 0.5F, u, 0.5F, u, 0.5F, u, 0.5F});
        model_set(scene, text("meshes/0/primitives/0/attributes/TEXCOORD_%d", set), text("%d", uvs));
    }
    CHECK_RGB(at(render(scene, EEVEE), 0, 0), 0, 1, 0, 2e-3);
    CHECK_RGB(at(render(scene, TRACER), 0, 0), 0, 1, 0, 2e-3);
}
