/* What the reader makes of valid files. */
#include "tests/support/engine.h"

#include <meshoptimizer.h>
#include <string.h>

static const float square[4][3] = {{0, 0, 0}, {0.5F, 0, 0}, {0.5F, 0.5F, 0}, {0, 0.5F, 0}};

static void check_square(image frame, double x, double y)
{
    CHECK_NEAR(area(frame), 0.25, 0.005);
    CHECK_NEAR(center(frame, 0), x, 0.004);
    CHECK_NEAR(center(frame, 1), y, 0.004);
}

static model *fan(void)
{
    model *scene = model_new();
    model_floats(scene, "VEC3", 4, *square);
    model_object(scene, "square", NULL, "{'mode': 6, 'attributes': {'POSITION': 0}}");
    return scene;
}

TEST(a_glb_a_data_uri_and_an_external_buffer_are_the_same)
{
    model *scene = fan();
    check_square(render(scene, ""), 0.25, 0.25);
    check_square(draw(load(model_save(scene, "Embedded.GLTF"), ""), 1), 0.25, 0.25);

    write_bytes("стол/my data.bin", scene->buffer->data, scene->buffer->len);
    model_add(scene, "buffers", "{'uri': 'my%20data.bin', 'byteLength': 48}");
    write_text("стол/a b.gltf", text("\xEF\xBB\xBF%s\r\n", (char *)keep(json_dumps(scene->root, 0))));
    check_square(draw(load("стол/a b.gltf", ""), 1), 0.25, 0.25);
}

TEST(points_and_lines_have_their_width_in_pixels)
{
    /* Points; two sides; the loop; three sides. Lines are 16 pixels long and have square ends. */
    const double pixels[] = {4 * 4 * 4, 2 * 18 * 2, 18 * 18 - 14 * 14, 18 * 18 - 14 * 16};
    for (int mode = 0; mode < 4; mode++) {
        model *scene = fan();
        model_set(scene, "meshes/0/primitives/0/mode", text("%d", mode));
        CHECK_NEAR(area(render(scene, "render: {line_width: 2, point_size: 4}")) * 32 * 32, pixels[mode], 2);
    }
}

TEST(interleaved_quantised_and_sparse_accessors_are_read)
{
    model *scene = model_new();
    const int16_t rows[4][6] = {{9, 9, 0, 0, 0}, {9, 9, 32767, 0, 0}, {9, 9, -9, -9, 0}, {9, 9, 0, 32767, 0}};
    model_view(scene, rows, sizeof rows);
    model_set(scene, "bufferViews/0/byteStride", "12");
    model_view(scene, (uint8_t[]){2}, 1);
    model_view(scene, (int16_t[]){32767, 32767, 0}, 6);
    model_add(
        scene, "accessors",
        "{'bufferView': 0, 'byteOffset': 4, 'componentType': 5122, 'normalized': true, 'type': 'VEC3', 'count': 4,"
        " 'sparse': {'count': 1, 'indices': {'bufferView': 1, 'componentType': 5121}, 'values': {'bufferView': 2}}}");
    model_object(scene, "square", NULL, "{'mode': 6, 'attributes': {'POSITION': 0}}");
    model_set(scene, "nodes/0/matrix", "[0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0, -0.5, 0, 0, 1]");
    model_set(scene, "extensionsRequired", "['KHR_mesh_quantization']");
    check_square(render(scene, ""), -0.25, 0.25);
}

TEST(attributes_reach_the_shader)
{
    model *scene = model_new();
    QUAD(scene, "card", "red", -1, -1, 1, 1, 0.5F);
    int colors = model_floats(scene, "VEC3", 4, (float[]){0, 0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 1});
    model_set(scene, "meshes/0/primitives/0/attributes/COLOR_0", text("%d", colors));
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'baseColorFactor': [0.75, 0, 0, 1]}");
    double u = 15.5 / SIDE, v = 40.5 / SIDE;
    CHECK_RGB(pixel(render(scene, puppet_showing("s.uv, s.color.r")), 15, 40), u, v, 0.75, 1e-3);
    CHECK_RGB(pixel(render(scene, puppet_showing("s.vertex_color.rgb")), 15, 40), u, 0, 1, 1e-3);
    CHECK_RGB(pixel(render(scene, puppet_showing("s.local")), 15, 40), 2 * u - 1, 1 - 2 * v, 0.5, 1e-3);
}

TEST(normals_stay_perpendicular_under_uneven_and_negative_scale)
{
    model *scene = model_new();
    BALL(scene, "egg", NULL, 0, 0, 0, 1);
    model_set(scene, "nodes/0/scale", "[-0.5, 1, 1]");
    double x = 40.5 / 32 - 1, y = 1 - 20.5 / 32, z = sqrt(1 - 4 * x * x - y * y),
           length = sqrt(16 * x * x + y * y + z * z);
    CHECK_RGB(pixel(render(scene, puppet_showing("s.normal")), 40, 20), 4 * x / length, y / length, z / length, 4e-3);
}

/* A move from x = -0.75 to 0.25 in two seconds. The cubic one starts at a speed of 1. */
static double animated_x(const char *interpolation, const char *profile, int frame)
{
    model *scene = fan();
    int values = interpolation[0] == 'C'
                     ? model_floats(scene, "VEC3", 6, (float[18]){[3] = -0.75F, [6] = 1, [12] = 0.25F})
                     : model_floats(scene, "VEC3", 2, (float[6]){-0.75F, [3] = 0.25F});
    model_animate(scene, 0, "translation", interpolation, model_floats(scene, "SCALAR", 2, (float[]){0, 2}), values);
    return center(draw(load(model_save(scene, "move.glb"), profile), frame), 0) - 0.25;
}

TEST(the_three_interpolations_follow_the_specification)
{
    double t = 0.25, hermite = (2 * t * t * t - 3 * t * t + 1) * -0.75 + 2 * (t * t * t - 2 * t * t + t) +
                               (3 * t * t - 2 * t * t * t) * 0.25;
    CHECK_NEAR(animated_x("STEP", "", 48), -0.75, 0.004);
    CHECK_NEAR(animated_x("STEP", "", 49), 0.25, 0.004);
    CHECK_NEAR(animated_x("LINEAR", "", 13), -0.5, 0.004);
    CHECK_NEAR(animated_x("CUBICSPLINE", "", 13), hermite, 0.004);
}

TEST(time_counts_from_the_first_frame_at_any_rate_and_holds_at_the_ends)
{
    const char *shot = "render: {first_frame: 1001, fps: 15/2}";
    CHECK_NEAR(animated_x("LINEAR", shot, 1004), -0.75 + 3 / 7.5 / 2, 0.004);
    CHECK_NEAR(animated_x("LINEAR", shot, 1), -0.75, 0.004);
    CHECK_NEAR(animated_x("LINEAR", shot, 2000), 0.25, 0.004);
    CHECK_NEAR(animated_x("LINEAR", "scene: {animation: none}", 9), 0, 0.004);
}

TEST(rotations_turn_evenly_the_short_way)
{
    model *scene = fan();
    int turns = model_floats(scene, "VEC4", 2, (float[]){0, 0, 0, 1, 0, 0, -0.8660254F, -0.5F});
    model_animate(scene, 0, "rotation", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 1}), turns);
    double angle = G_PI / 4 + G_PI / 6, reach = 0.25 * G_SQRT2;
    check_square(draw(load(model_save(scene, "turn.glb"), ""), 7), reach * cos(angle), reach * sin(angle));
}

TEST(morph_weights_come_from_the_mesh_the_node_or_the_animation)
{
    model *scene = fan();
    model_floats(scene, "VEC3", 4, (float[]){-1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0});
    model_set(scene, "meshes/0/primitives/0/targets", "[{'POSITION': 1}]");
    model_set(scene, "meshes/0/weights", "[0.25]");
    check_square(render(scene, ""), 0, 0.25);
    model_set(scene, "nodes/0/weights", "[0.5]");
    check_square(render(scene, ""), -0.25, 0.25);
    int ramp = model_floats(scene, "SCALAR", 2, (float[]){0, 1});
    model_animate(scene, 0, "weights", "LINEAR", ramp, ramp);
    check_square(draw(load(model_save(scene, "morph.glb"), ""), 19), -0.5, 0.25);
}

TEST(a_skin_blends_its_joints_and_ignores_its_own_node)
{
    model *scene = fan();
    model_floats(scene, "VEC4", 4,
                 (float[]){0.25F, 0.75F, 0, 0, 0.25F, 0.75F, 0, 0, 0.25F, 0.75F, 0, 0, 0.25F, 0.75F, 0, 0});
    model_floats(scene, "MAT4", 2,
                 (float[32]){1, [5] = 1, [10] = 1, [15] = 1, 1, [21] = 1, [26] = 1, [29] = -1, [31] = 1});
    model_add(scene, "accessors",
              text("{'bufferView': %d, 'componentType': 5121, 'type': 'VEC4', 'count': 4}",
                   model_view(scene, (uint8_t[16]){[1] = 1, [5] = 1, [9] = 1, [13] = 1}, 16)));
    model_set(scene, "meshes/0/primitives/0/attributes", "{'POSITION': 0, 'WEIGHTS_0': 1, 'JOINTS_0': 3}");
    model_add(scene, "nodes", "{'translation': [-2, 0, 0]}");
    model_add(scene, "nodes", "{}");
    model_add(scene, "skins", "{'joints': [1, 2], 'inverseBindMatrices': 2}");
    model_set(scene, "nodes/0/skin", "0");
    model_set(scene, "nodes/0/translation", "[7, 7, 0]");
    check_square(render(scene, ""), 0.25 - 0.5, 0.25 - 0.75);
}

TEST(gpu_instances_stand_inside_their_node)
{
    model *scene = fan();
    model_floats(scene, "VEC3", 2, (float[]){-1.5F, 0, 0, 0.5F, 1, 0});
    model_set(scene, "nodes/0/extensions", "{'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 1}}}");
    model_set(scene, "nodes/0/scale", "[0.5, 0.5, 0.5]");
    image frame = render(scene, "");
    CHECK_NEAR(area(frame), 2 * 0.0625, 0.004);
    CHECK(at(frame, -0.625, 0.125)[3] == 1 && at(frame, 0.375, 0.625)[3] == 1);
}

TEST(the_profile_picks_among_scenes)
{
    model *scene = fan();
    model_add(scene, "nodes", "{'mesh': 0, 'translation': [-0.5, -0.5, 0]}");
    model_set(scene, "scenes", "[{'name': 'day', 'nodes': [0]}, {'name': 'night', 'nodes': [1]}]");
    model_set(scene, "scene", "1");
    check_square(render(scene, ""), -0.25, -0.25);
    check_square(render(scene, "scene: {name: day}"), 0.25, 0.25);
}

TEST(meshopt_buffers_are_decoded)
{
    model *scene = fan();
    uint8_t packed[1024];
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, square, 4, sizeof *square);
    model_view(scene, packed, size);
    model_set(scene, "buffers",
              "[{}, {'byteLength': 48, 'extensions': {'EXT_meshopt_compression': {'fallback': true}}}]");
    model_set(scene, "bufferViews/0/buffer", "1");
    model_set(scene, "bufferViews/0/extensions",
              text("{'EXT_meshopt_compression': {'buffer': 0, 'byteOffset': 48, 'byteLength': %zu, 'byteStride': 12,"
                   " 'count': 4, 'mode': 'ATTRIBUTES'}}",
                   size));
    model_set(scene, "extensionsRequired", "['EXT_meshopt_compression']");
    check_square(render(scene, ""), 0.25, 0.25);
    model_set(scene, "bufferViews/0/extensions/EXT_meshopt_compression/byteLength", "9");
    CHECK_HAS(failure(model_save(scene, "cut.glb"), ""), "meshopt");
}

TEST(a_model_that_gltfpack_compressed_keeps_its_shape_and_motion)
{
    need_program("gltfpack");
    const char *fox = data_path("models/Fox.glb"),
               *side = "camera: {position: [500, 40, 0], target: [0, 40, 0], height: 200}";
    RUN("gltfpack -i '%s' -o packed.glb -cc", fox);
    image original = draw(load(fox, side), 20);
    CHECK(area(original) > 0.3);
    CHECK_NEAR(mean_difference(original, draw(load("packed.glb", side), 20)), 0, 0.003);
}

TEST(draco_meshes_are_decoded)
{
    need_program("draco_encoder");
    write_text("square.obj", "v 0 0 0\nv 0.5 0 0\nv 0.5 0.5 0\nv 0 0.5 0\nf 1 2 3\nf 1 3 4\n");
    RUN("draco_encoder -i square.obj -o square.drc");
    size_t size;
    const char *packed = read_file("square.drc", &size);
    model *scene = model_new();
    model_view(scene, packed, size);
    model_set(scene, "accessors",
              "[{'componentType': 5126, 'type': 'VEC3', 'count': 4},"
              " {'componentType': 5123, 'type': 'SCALAR', 'count': 6}]");
    model_object(scene, "square", NULL,
                 "{'attributes': {'POSITION': 0}, 'indices': 1, 'extensions':"
                 " {'KHR_draco_mesh_compression': {'bufferView': 0, 'attributes': {'POSITION': 0}}}}");
    model_set(scene, "extensionsRequired", "['KHR_draco_mesh_compression']");
    check_square(render(scene, ""), 0.25, 0.25);
    model_set(scene, "bufferViews/0/byteLength", "20");
    CHECK_HAS(failure(model_save(scene, "cut.glb"), ""), "Draco");
}

TEST(every_sample_model_is_framed_whole)
{
    char **paths = g_strsplit(g_strchomp(RUN("find '%s' -name '*.gl[bt]*'", data_path("models"))), "\n", 0);
    CHECK(g_strv_length(keep_with(paths, (GDestroyNotify)g_strfreev)) > 20);
    gesso_renderer *renderer =
        load(*paths, "camera: {automatic: true, position: null, target: null, orthographic: false, margin: 0.1}");
    for (; *paths; paths++) {
        CHECK_THAT(gesso_renderer_load(renderer, *paths), "%s does not load", *paths);
        image frame = draw(renderer, 1);
        double border = 0;
        for (int i = 0; i < SIDE; i++)
            border += pixel(frame, i, 2)[3] + pixel(frame, i, 61)[3] + pixel(frame, 2, i)[3] + pixel(frame, 61, i)[3];
        CHECK_THAT(area(frame) > 0.05 && border == 0, "%s covers %g, and %g at the border", *paths, area(frame),
                   border);
    }
}

TEST(a_pointer_animates_the_visibility_of_a_node_and_its_children)
{
    model *scene = model_new();
    QUAD(scene, "card", "paint", -2, -2, 2, 2, 0);
    model_add(scene, "nodes", "{'children': [0], 'extensions': {'KHR_node_visibility': {'visible': true}}}");
    int values = model_add(scene, "accessors",
                           text("{'bufferView': %d, 'componentType': 5121, 'type': 'SCALAR', 'count': 2}",
                                model_view(scene, (uint8_t[]){1, 0, 0, 0}, 4)));
    model_animate(scene, 1, "pointer", "STEP", model_floats(scene, "SCALAR", 2, (float[]){0, 1}), values);
    model_set(scene, "animations/0/channels/0/target",
              "{'path': 'pointer', 'extensions': {'KHR_animation_pointer': "
              "{'pointer': '/nodes/1/extensions/KHR_node_visibility/visible'}}}");
    gesso_renderer *renderer = load(model_save(scene, "a.glb"), "");
    CHECK_NEAR(area(draw(renderer, 24)), 4, 0.01);
    CHECK_NEAR(area(draw(renderer, 25)), 0, 0);
    CHECK_NEAR(area(draw(renderer, 1)), 4, 0.01);
}

TEST(a_pointer_animates_a_base_colour)
{
    model *scene = model_new();
    QUAD(scene, "card", "paint", -1, -1, 1, 1, 0);
    model_set(scene, "materials/0/extensions/KHR_materials_unlit", "{}");
    model_animate(scene, 0, "pointer", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 1}),
                  model_floats(scene, "VEC4", 2, (float[]){1, 0, 0, 1, 0, 1, 0, 1}));
    model_set(scene, "animations/0/channels/0/target",
              "{'path': 'pointer', 'extensions': {'KHR_animation_pointer': "
              "{'pointer': '/materials/0/pbrMetallicRoughness/baseColorFactor'}}}");
    CHECK_RGB(at(draw(load(model_save(scene, "a.glb"), "engine: eevee"), 7), 0, 0), 0.75, 0.25, 0, 0.005);
}

TEST(an_extension_that_is_not_drawn_is_named)
{
    model *scene = model_new();
    QUAD(scene, "card", "paint", -1, -1, 1, 1, 0);
    model_set(scene, "extensionsUsed", "['EXT_lights_image_based']");
    CHECK_HAS(warnings_of(model_save(scene, "a.glb"), ""), "EXT_lights_image_based");
}

static image normals_of(const char *path)
{
    return pass(draw(load(path, "engine: eevee\nrender: {passes: [normal]}"), 1), "normal");
}

TEST(missing_tangents_are_those_that_blender_would_export)
{
    need_program("blender");
    RUN("blender -b --factory-startup --python-exit-code 1 -P '%s'", source_path("tests/blender_tangents.py"));
    RUN("grep -q TANGENT given.glb && ! grep -q TANGENT none.glb");
    image expected = normals_of("given.glb");
    CHECK(mean_difference(normals_of("plain.glb"), expected) > 0.05);
    CHECK_NEAR(difference(normals_of("none.glb"), expected), 0, 0.002);
}
