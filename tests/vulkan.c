/* The Vulkan back end, against OpenGL and under Khronos's validation layer. */
#include "tests/support/kit.h"
#include "tests/support/pictures.h"

/* Vulkan discards a fragment output that has no attachment. Later layers warn of one, though it breaks no rule. */
static void check_engine(const char *options)
{
    if (!exists(build_path("drw/vulkan/.libs/vulkan.so")) ||
        !exists("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"))
        skip("it needs the Vulkan back end and vulkan-validationlayers");
    const char *line =
        text("gesso render '%s' -s 'render={size: [160, 120], samples: 8, passes: [depth, crypto_object]}' %s",
             source_path("examples/still_life.glb"), options);
    RUN("%s -o gl.exr", line);
    const char *said = RUN("VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "
                           "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT "
                           "VK_LAYER_MESSAGE_ID_FILTER=Undefined-Value-ShaderOutputNotConsumed "
                           "%s -s device.backend=vulkan -o vulkan.exr 2>&1",
                           line);
    CHECK_THAT(!*said, "%s: %s", options, said);
    double error = mean_difference(stored("gl.exr"), stored("vulkan.exr"));
    CHECK_THAT(error < 1e-3, "%s differs by %g", options, error);
}

TEST(each_engine_draws_on_vulkan_what_it_does_on_gl_and_breaks_no_rule)
{
    check_engine("-e clay -s camera.f_stop=0.5");
    check_engine(
        "-e workbench -s 'engines.workbench={outline: true, floor: solid, xray: 0.3}' -s device.visibility=device");
    check_engine(text("-p '%s'", source_path("examples/still_life.yaml")));
}

TEST(so_does_each_example)
{
    build_example("toon");
    check_engine("-e toon");
    build_example("wire");
    check_engine("-e wire");
    build_example("fog");
    build_example("anime");
    check_engine("-e anime -s 'effects=[splats, fog]' -s 'lights.add.sun={type: directional, direction: [1, -2, 0]}'");
}

TEST(a_damaged_pipeline_cache_is_replaced_and_changes_no_picture)
{
    if (!exists(build_path("drw/vulkan/.libs/vulkan.so")))
        skip("it needs the Vulkan back end");
    const char *line = text("XDG_CACHE_HOME=$PWD/cache gesso render '%s' -e clay -s 'render.size=[32, 32]' "
                            "-s device.backend=vulkan",
                            source_path("examples/still_life.glb"));
    RUN("%s -o first.exr && for file in cache/gesso/vulkan-*; do test -s $file && echo damage >> $file; done", line);
    RUN("%s -o second.exr && ! grep -q damage cache/gesso/vulkan-*", line);
    CHECK_NEAR(mean_difference(stored("first.exr"), stored("second.exr")), 0, 0);
}
