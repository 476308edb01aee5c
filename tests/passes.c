/* The data passes, and the camera in the metadata. */
#include "tests/support/engine.h"
#include "tests/support/pictures.h"

/* From z = 5, a pixel at z = 0 is 1/32 m, as in the orthographic view. */
#define PINHOLE "camera: {orthographic: false, height: null, intrinsics: [160, 160, 31.5, 31.5]}\n"

TEST(each_data_pass_has_the_point_at_the_pixels_centre)
{
    model *scene = model_new();
    model_add(scene, "nodes", "{'name': 'empty'}");
    QUAD(scene, "card", NULL, 0, 0, 1, 1, 0);
    for (int es = 0; es < 2; es++) {
        image frame = render(scene, text(PINHOLE "render: {passes: [depth, distance, position, uv, object_index]}\n"
                                                 "color: {view: agx, exposure: 3}\ndevice: {backend: %s}",
                                         es ? "gles" : "gl"));
        double x = 24.5 / 32, y = 15.5 / 32;
        CHECK_NEAR(pixel(pass(frame, "depth"), 56, 16)[0], 5, 1e-4);
        CHECK_NEAR(pixel(pass(frame, "distance"), 56, 16)[0], sqrt(25 + x * x + y * y), 1e-4);
        CHECK_RGB(pixel(pass(frame, "position"), 56, 16), x, y, 0, 1e-4);
        CHECK_RGB(pixel(pass(frame, "uv"), 56, 16), x, 1 - y, 0, 1e-4);
        CHECK_NEAR(pixel(pass(frame, "object_index"), 56, 16)[0], 2, 0);
        CHECK_NEAR(pixel(pass(frame, "object_index"), 8, 16)[0], 0, 0);
        CHECK_NEAR(pixel(pass(frame, "distance"), 8, 16)[0], 1e10, 0);
    }
}

TEST(normals_come_in_the_world_and_in_the_camera)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    image frame = render(scene, "render: {passes: [normal, camera_normal]}\ncamera: {position: [5, 0, 0]}");
    double right = 16.5 / 32, up = 7.5 / 32, out = sqrt(1 - right * right - up * up);
    CHECK_RGB(pixel(pass(frame, "camera_normal"), 48, 24), right, up, out, 0.003);
    CHECK_RGB(pixel(pass(frame, "normal"), 48, 24), out, up, -right, 0.003);
}

TEST(motion_is_in_pixels_to_the_next_frame_and_the_previous)
{
    model *scene = model_new();
    model_animate(scene, QUAD(scene, "card", NULL, -0.5F, -0.5F, 0.5F, 0.5F, 0), "translation", "LINEAR",
                  model_floats(scene, "SCALAR", 3, (float[]){0, 1, 2}),
                  model_floats(scene, "VEC3", 3, (float[]){-0.25F, 0, 0, 0, 0, 0, 0, 0.125F, 0}));
    image frame = draw(load(model_save(scene, "moving.glb"), "render: {fps: 1, passes: [motion]}"), 2);
    CHECK_RGB(at(pass(frame, "motion"), 0, 0), 0, -4, -8, 1e-3);
    CHECK_NEAR(at(pass(frame, "motion"), 0, 0)[3], 0, 1e-3);
}

TEST(motion_follows_a_morph)
{
    model *scene = model_new();
    int card = QUAD(scene, "card", NULL, -0.5F, -0.5F, 0.5F, 0.5F, 0);
    model_set(scene, "meshes/0/primitives/0/targets",
              text("[{'POSITION': %d}]", model_floats(scene, "VEC3", 4, (float[12]){[3] = 0.5F, [9] = 0.5F})));
    model_animate(scene, card, "weights", "LINEAR", model_floats(scene, "SCALAR", 2, (float[]){0, 1}),
                  model_floats(scene, "SCALAR", 2, (float[]){0, 1}));
    image frame = render(scene, "render: {fps: 1, passes: [motion]}");
    CHECK_RGB(pixel(pass(frame, "motion"), 40, 32), 24.5 / 2, 0, 0, 1e-3);
}

static void draw_heights(gesso_frame *frame)
{
    drw->bind_framebuffer(frame, 0, 0);
    drw->draw_batch_list(frame, drw->create_material_batches(frame, 0), 0, NULL);
    drw->unbind_framebuffer(frame);
}

TEST(an_engines_own_pass_is_averaged_and_written)
{
    const char *engine =
        puppet((gesso_engine){.shaders = SHADERS({"height", GESSO_SHADER_SURFACE,
                                                  .fragment = GLSL("void surface(gesso_surface s) { color.xy = "
                                                                   "vec2(s.local.z, -2.0); }")}),
                              .framebuffers = FRAMEBUFFERS({"heights", {GESSO_RGBA16F}}),
                              .passes = (const gesso_pass_desc[]){{"height", 0, 0, "XY"}, {0}}},
               draw_heights);
    model *scene = model_new();
    QUAD(scene, "card", NULL, -2, -2, 2, 2, 3);
    image frame = render(scene, text("%srender: {samples: 48, passes: [height]}", engine));
    CHECK_RGB(at(pass(frame, "height"), 0, 0), 3, -2, 0, 0.003);
    CHECK_HAS(failure("scene.glb", text("%srender: {passes: [hieght]}", engine)), "height");
}

/* The numbers that oiiotool prints for an attribute. */
static void read_attribute(const char *name, double *numbers, int count)
{
    char *rest = RUN("oiiotool out.exr --echo '{TOP.%s}'", name);
    for (int i = 0; i < count; i++, rest++)
        numbers[i] = g_ascii_strtod(rest, &rest);
}

TEST(the_metadata_projects_a_position_onto_its_pixel)
{
    need_program("oiiotool");
    model *scene = model_new();
    BALL(scene, "ball", NULL, 1, 2, 3, 2);
    RUN("gesso render %s -s 'render={size: [64, 48], passes: [position]}' -o out.exr "
        "-s 'camera={position: [4, 3, 9], target: [1, 2, 3], intrinsics: [90, 80, 30, 20]}'",
        model_save(scene, "ball.glb"));
    const float *point = pixel(oiio("out.exr --ch position.X,position.Y,position.Z"), 40, 12);
    double to_camera[16], to_ndc[16], k[9], camera[4], ndc[4];
    read_attribute("worldtocamera", to_camera, 16);
    read_attribute("worldtoNDC", to_ndc, 16);
    read_attribute("intrinsics", k, 9);
    for (int i = 0; i < 4; i++) {
        camera[i] =
            point[0] * to_camera[i] + point[1] * to_camera[4 + i] + point[2] * to_camera[8 + i] + to_camera[12 + i];
        ndc[i] = point[0] * to_ndc[i] + point[1] * to_ndc[4 + i] + point[2] * to_ndc[8 + i] + to_ndc[12 + i];
    }
    CHECK_NEAR(64 * ndc[0] / ndc[3], 40.5, 0.01);
    CHECK_NEAR(48 * ndc[1] / ndc[3], 12.5, 0.01);
    CHECK_NEAR(90 * camera[0] / camera[2] + 30, 40, 0.01);
    CHECK_NEAR(-80 * camera[1] / camera[2] + 20, 12, 0.01);
    CHECK_RGB(((float[]){(float)k[0], (float)k[2], (float)k[5]}), 90, 30, 20, 1e-3);
}
