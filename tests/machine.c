/* What Gesso makes of the machine: its CPUs, its kind of device, that device's limits, and its loss. */
#include "tests/support/engine.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include "base/parallel.h"
#include "base/threads.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* libepoxy calls OpenGL through these pointers, which lets a test stand in for a driver. */
extern unsigned (*epoxy_glGetError)(void);
extern void (*epoxy_glGetIntegerv)(unsigned name, int *value);
extern void (*epoxy_glLinkProgram)(unsigned program);
extern void (*epoxy_glGetProgramiv)(unsigned program, unsigned name, int *value);
extern void (*epoxy_glGetProgramResourceiv)(unsigned program, unsigned kind, unsigned index, int count,
                                            const unsigned *properties, int room, int *written, int *values);
extern const char *(*epoxy_eglQueryDeviceStringEXT)(void *device, int name);

enum {
    CONTEXT_LOST = 0x0507,
    MAX_TEXTURE_IMAGE_UNITS = 0x8872,
    ACTIVE_UNIFORMS = 0x8B86,
    UNIFORM = 0x92E1,
    TYPE = 0x92FA,
    REFERENCED_BY_FRAGMENT_SHADER = 0x930A,
};

TEST(the_tightest_quota_of_a_cgroup_and_its_ancestors_counts)
{
    write_text("two", "0::/farm/job\n");
    write_text("cgroup/farm/cpu.max", "150000 100000\n");
    write_text("cgroup/farm/job/cpu.max", "max 100000\n");
    CHECK_NEAR(threads_cgroup_quota("two", "cgroup"), 1.5, 0);
    write_text("one", "5:memory:/farm\n4:cpu,cpuacct:/docker/hidden\n");
    write_text("cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
    write_text("cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    CHECK_NEAR(threads_cgroup_quota("one", "cgroup"), 3, 0);
    CHECK(isinf(threads_cgroup_quota("none", "cgroup")));
}

static void note_thread(void *threads, size_t first, size_t end G_GNUC_UNUSED)
{
    ((pid_t *)threads)[first] = gettid();
    g_usleep(200);
}

static unsigned threads_of_many_loops(void)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int loop = 0; loop < 20; loop++) {
        pid_t threads[8];
        parallel_for(G_N_ELEMENTS(threads), 1, note_thread, threads);
        for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
            g_hash_table_add(seen, GINT_TO_POINTER(threads[i]));
    }
    return g_hash_table_size(seen);
}

TEST(loops_share_one_pool_of_the_size_that_the_profile_gives)
{
    const char *path = model_save(grey_wall(), "wall.glb");
    load(path, "render: {threads: 1}");
    CHECK(threads_of_many_loops() == 1);
    load(path, "");
    CHECK(threads_count() <= threads_affinity_count());
    CHECK(threads_of_many_loops() <= threads_count() + 1);
}

/* ffmpeg is told the count, which shows it from outside. */
TEST(the_count_of_threads_follows_the_affinity_mask)
{
    write_text("bin/ffmpeg", "#!/bin/sh\necho \"$*\" | grep -o -e ' -threads [0-9]*' >&2\n");
    const char *command =
        text("gesso render %s -e clay -s 'render.size=[8, 8]' -o a.mp4", model_save(grey_wall(), "a.glb"));
    RUN("chmod +x bin/ffmpeg");
    CHECK_FAILS(1, "-threads 1", "PATH=bin:$PATH taskset -c $(cut -d' ' -f39 /proc/self/stat) %s", command);
    CHECK_FAILS(1, "-threads 5", "PATH=bin:$PATH %s -s render.threads=5", command);
}

static const char *extensions_of_a_virtual_node(void *device G_GNUC_UNUSED, int name G_GNUC_UNUSED)
{
    return "EGL_EXT_device_drm";
}

TEST(llvmpipe_is_software_behind_any_node)
{
    keep(gesso_devices_json(test_context()));
    const char *(*real)(void *, int) = epoxy_eglQueryDeviceStringEXT;
    epoxy_eglQueryDeviceStringEXT = extensions_of_a_virtual_node;
    char *devices = keep(gesso_devices_json(test_context()));
    epoxy_eglQueryDeviceStringEXT = real;
    if (!strstr(devices, "llvmpipe"))
        skip("there is no llvmpipe");
    json_t *list = parse_json(devices);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strstr(json_string_value(json_at(list, text("%zu/name", i))), "llvmpipe"))
            CHECK(json_is_true(json_at(list, text("%zu/software", i))));
}

static unsigned report_loss(void)
{
    return CONTEXT_LOST;
}

TEST(a_lost_context_is_an_error_until_a_scene_is_loaded_again)
{
    const char *path = model_save(grey_wall(), "wall.glb");
    gesso_renderer *renderer = load(path, EEVEE);
    image before = draw(renderer, 1);
    unsigned (*real)(void) = epoxy_glGetError;
    epoxy_glGetError = report_loss;
    CHECK(!gesso_renderer_draw(renderer, 1));
    epoxy_glGetError = real;
    CHECK_HAS(last_error(), "lost");
    CHECK(!gesso_renderer_draw(renderer, 1));
    CHECK(gesso_renderer_load(renderer, path));
    CHECK_NEAR(difference(draw(renderer, 1), before), 0, 0);
}

TEST(a_lost_vulkan_device_is_an_error)
{
#ifdef __SANITIZE_ADDRESS__
    skip("nothing can be preloaded before the sanitizer");
#endif
    if (!strstr(RUN("gesso devices"), "vulkan"))
        skip("there is no Vulkan device");
    write_text("lose.c", "int vkQueueSubmit(void) { return -4; /* VK_ERROR_DEVICE_LOST */ }");
    CHECK_FAILS(1, "lost",
                "cc -shared -fPIC lose.c -o lose.so && LD_PRELOAD=$PWD/lose.so gesso render %s -e clay "
                "-s device.backend=vulkan -s 'render.size=[8, 8]' -o a.png",
                model_save(grey_wall(), "wall.glb"));
    CHECK(!exists("a.png"));
}

static void (*real_get_integer)(unsigned name, int *value);
static void (*real_link)(unsigned program);
static atomic_int most_samplers;

static void get_with_16_samplers(unsigned name, int *value)
{
    real_get_integer(name, value);
    if (name == MAX_TEXTURE_IMAGE_UNITS)
        *value = 16;
}

/* OpenGL numbers its types of samplers in three runs. */
static bool is_sampler(int type)
{
    return (type >= 0x8B5D && type <= 0x8B64) || (type >= 0x8DC0 && type <= 0x8DC5) ||
           (type >= 0x8DC9 && type <= 0x8DD8);
}

static void link_and_count_samplers(unsigned program)
{
    int uniforms = 0, samplers = 0;
    real_link(program);
    epoxy_glGetProgramiv(program, ACTIVE_UNIFORMS, &uniforms);
    for (int i = 0; i < uniforms; i++) {
        int values[2];
        epoxy_glGetProgramResourceiv(program, UNIFORM, (unsigned)i, 2,
                                     (const unsigned[]){TYPE, REFERENCED_BY_FRAGMENT_SHADER}, 2, NULL, values);
        samplers += is_sampler(values[0]) && values[1];
    }
    most_samplers = MAX(most_samplers, samplers);
}

static model *ball_of_many_textures(void)
{
    static const char *const slots[] = {"pbrMetallicRoughness/baseColorTexture",
                                        "pbrMetallicRoughness/metallicRoughnessTexture",
                                        "normalTexture",
                                        "occlusionTexture",
                                        "emissiveTexture",
                                        "extensions/KHR_materials_specular/specularColorTexture",
                                        "extensions/KHR_materials_clearcoat/clearcoatTexture",
                                        "extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture",
                                        "extensions/KHR_materials_clearcoat/clearcoatNormalTexture",
                                        "extensions/KHR_materials_sheen/sheenColorTexture"};
    model *scene = grey_wall();
    BALL(scene, "ball", "rich", 0, 0, 0.6F, 0.5F);
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        float shade = 0.3F + 0.02F * (float)i;
        write_row(text("%zu.exr", i), 2, (const float[][4]){{shade, 0.5F, 1, 1}, {0.5F, shade, 0.9F, 1}});
        model_add(scene, "images", text("{'uri': '%zu.exr'}", i));
        model_add(scene, "textures", text("{'source': %zu}", i));
        model_set(scene, text("materials/1/%s", slots[i]), text("{'index': %zu}", i));
    }
    model_set(scene, "materials/1/emissiveFactor", "[0.1, 0.1, 0.1]");
    model_set(scene, "materials/1/extensions/KHR_materials_clearcoat/clearcoatFactor", "1");
    model_set(scene, "materials/1/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor", "1");
    model_set(scene, "materials/1/extensions/KHR_materials_sheen/sheenColorFactor", "[1, 1, 1]");
    return scene;
}

TEST(a_material_draws_the_same_within_the_16_samplers_that_opengl_promises)
{
    const char *path = model_save(ball_of_many_textures(), "ball.glb");
    const char *engine =
        puppet_showing_material("m.base_color + m.normal + m.emission + m.specular_color + m.clearcoat_normal + "
                                "m.sheen_color + m.roughness + m.occlusion + m.clearcoat + m.clearcoat_roughness");
    image roomy = draw(load(path, engine), 1);
    real_get_integer = epoxy_glGetIntegerv;
    real_link = epoxy_glLinkProgram;
    epoxy_glGetIntegerv = get_with_16_samplers;
    epoxy_glLinkProgram = link_and_count_samplers;
    image tight = draw(load(path, engine), 1);
    epoxy_glGetIntegerv = real_get_integer;
    epoxy_glLinkProgram = real_link;
    CHECK_THAT(most_samplers >= 10 && most_samplers <= 16, "%d samplers", (int)most_samplers);
    CHECK_NEAR(difference(roomy, tight), 0, 1e-3);
}
