/* What was built against a released ABI keeps working. Nothing in tests/abi/v1 may change. */
#include "tests/support/view.h"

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
