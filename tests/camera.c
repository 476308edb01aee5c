#include "tests/support/view.h"

static model *marker(void)
{
    model *scene = model_new();
    BALL(scene, "marker", NULL, 0.5F, 0.25F, 0, 0.1F);
    return scene;
}

static model *with_cameras(void)
{
    model *scene = marker();
    model_add(scene, "cameras", "{'type': 'perspective', 'perspective': {'yfov': 0.92729522, 'znear': 0.1}}");
    model_add(scene, "cameras",
              "{'type': 'orthographic', 'orthographic': {'xmag': 9, 'ymag': 2, 'znear': 0, 'zfar': 9}}");
    model_add(scene, "nodes", "{'name': 'front', 'camera': 0, 'translation': [0, 0, 4]}");
    model_add(scene, "nodes", "{'name': 'back', 'camera': 1, 'translation': [0, 0, -4], 'rotation': [0, 1, 0, 0]}");
    return scene;
}

#define OWN_CAMERA "position: null, target: null, orthographic: null, height: null"

TEST(the_first_camera_is_used_and_keeps_its_vertical_extent)
{
    image frame = render(with_cameras(), "camera: null\nrender: {size: [256, 128]}");
    CHECK_NEAR(center(frame, 0), 0.5 / 4 / 0.5 / 2, 0.003);
    CHECK_NEAR(center(frame, 1), 0.25 / 4 / 0.5, 0.003);
}

TEST(a_camera_is_chosen_by_name)
{
    model *scene = with_cameras();
    image frame = render(scene, "camera: {name: back, " OWN_CAMERA "}");
    CHECK_NEAR(center(frame, 0), -0.25, 0.005);
    CHECK_NEAR(center(frame, 1), 0.125, 0.005);
    CHECK_HAS(failure("scene.glb", "camera: {name: bakc, " OWN_CAMERA "}"), "has no 'bakc'; the nearest is 'back'");
}

TEST(automatic_framing_fills_the_frame_less_its_margin_at_any_scale)
{
    for (int power = -4; power <= 6; power += 5) {
        model *scene = model_new();
        float size = powf(10, (float)power);
        BALL(scene, "ball", NULL, 3 * size, size, 0, size);
        image frame = render(scene, "camera: {margin: 0.1, " OWN_CAMERA "}");
        CHECK_NEAR(area(frame), G_PI * 0.8 * 0.8, 0.02);
        CHECK_NEAR(hypot(center(frame, 0), center(frame, 1)), 0, 0.005);
    }
}

TEST(a_turntable_circles_in_the_frames_given)
{
    gesso_renderer *renderer = load(model_save(marker(), "marker.glb"), "camera: {turntable: 12}");
    for (int frame = 1; frame <= 13; frame += 2)
        CHECK_NEAR(center(draw(renderer, frame), 0), 0.5 * cos((frame - 1) * G_PI / 6), 0.004);
}

TEST(clipping_cuts_what_is_too_near_or_too_far)
{
    model *scene = model_new();
    QUAD(scene, "near", NULL, -1, -1, 1, 1, 4);
    QUAD(scene, "kept", NULL, 0, 0, 1, 1, 0);
    QUAD(scene, "far", NULL, -1, -1, 1, 1, -4);
    CHECK_NEAR(area(render(scene, "camera: {clip: [2, 8]}")), 1, 0.02);
}

TEST(a_camera_on_its_target_is_an_error)
{
    CHECK_HAS(failure(model_save(marker(), "m.glb"), "camera: {target: [0, 0, 5]}"), "the camera has no direction");
}
