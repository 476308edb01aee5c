/* Signals, full disks, damaged caches, and input that is past the limits. */
#include "tests/support/parsers.h"
#include "tests/support/pictures.h"

#include <string.h>

static const char *write_ball(void)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    return model_save(scene, "a.glb");
}

TEST(a_signal_leaves_whole_files_and_old_ones_and_nothing_else)
{
    need_program("ffmpeg");
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGKILL, 0}; *number; number++) {
        RUN("rm -rf out && mkdir out && echo old >out/a.mov");
        outcome result =
            shell("gesso render %s -e clay -s 'render.size=[320, 180]' -f 1-999999 -o 'out/#.png' -o out/a.mov & "
                  "while [ ! -e out/5.png ] && kill -0 $!; do sleep 0.01; done; kill -%d $!; wait $!",
                  write_ball(), *number);
        CHECK_NEAR(result.status, 128 + *number, 0);
        CHECK(strcmp(RUN("cat out/a.mov; ls -A out | grep -v '^[0-9]*.png$'"), "old\na.mov\n") == 0);
        RUN("ffmpeg -v error -xerror -err_detect explode -pattern_type glob -i 'out/*.png' -f null -");
    }
}

TEST(a_full_disk_spoils_no_old_file)
{
    need_program("ffmpeg");
    if (shell("unshare --mount mount -t tmpfs none .").status != 0)
        skip("mounting a small disk needs root");
    for (const char *const *name = (const char *[]){"a.png", "a.exr", "a.tif", "a.mov", "a.mp4", "a.webm", NULL}; *name;
         name++) {
        outcome result =
            shell("mkdir -p disk && unshare --mount sh -c 'mount -t tmpfs -o size=4k none disk && echo old >disk/%s && "
                  "gesso render %s -e clay -s \"render.size=[64, 64]\" -o disk/%s; echo $?; ls -A disk; cat disk/*'",
                  *name, write_ball(), *name);
        CHECK_HAS(result.errors, "No space left on device");
        CHECK_THAT(strcmp(result.output, text("1\n%s\nold\n", *name)) == 0, "%s", result.output);
    }
}

TEST(a_cache_that_is_shared_damaged_or_unusable_changes_no_picture)
{
    const char *command =
        text("gesso render %s -e eevee -s 'render.size=[32, 32]' -s world.hdri=sky.hdr --strict", write_ball());
    RUN("gesso convert %s -s 'convert.size=[512, 256]' -o sky.hdr",
        write_row("row.exr", 2, (const float[][4]){{4, 2, 1, 1}, {0.1F, 0.3F, 0.9F, 1}}));
    RUN("export XDG_CACHE_HOME=$PWD/cache; %s -o 1.exr & %s -o 2.exr && wait $! && %s -o 3.exr && "
        "for file in cache/gesso/*; do printf damage | dd of=$file bs=1 seek=99 conv=notrunc || exit; done && %s -o "
        "4.exr && "
        "find cache -type f -exec truncate -s 10 {} + && %s -o 5.exr && XDG_CACHE_HOME=/dev/null/cache %s -o 6.exr",
        command, command, command, command, command, command);
    RUN("for n in 2 3 4 5 6; do cmp 1.exr $n.exr || exit; done");
}

/* At exit libEGL frees the state of every thread, and one that ends just then frees its own a second time. */
TEST(no_thread_that_used_the_device_is_still_ending_at_exit)
{
#ifdef __SANITIZE_ADDRESS__
    skip("nothing can be preloaded before the sanitizer");
#endif
    for (const char *const *engine = (const char *[]){"clay", "workbench", "eevee", NULL}; *engine; engine++)
        CHECK_HAS(RUN("LD_PRELOAD='%s' gesso render %s -e %s -s 'render.size=[16, 16]' -o a.png",
                      build_path("tests/support/.libs/lingering.so"), write_ball(), *engine),
                  "threads still ending: 0");
}

/* Its peak, in MiB. */
static double memory_of(const char *command, int status, const char *message)
{
    need_program("time");
    CHECK_FAILS(status, message, "env time -q -f %%M -o peak %s", command);
#ifdef __SANITIZE_ADDRESS__
    return 1;
#else
    return g_ascii_strtod(read_file("peak", NULL), NULL) / 1024;
#endif
}

static const char *repeated(const char *part, int count)
{
    GString *whole = g_string_new(NULL);
    while (count--)
        g_string_append(whole, part);
    return keep(g_string_free(whole, false));
}

TEST(what_is_past_a_limit_is_refused_in_little_memory)
{
    const char *aliases = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 12; i++)
        aliases = text("%sa%d: &a%d [%s]\n", aliases, i, i, repeated(text("*a%d, ", i - 1), 8));
    write_text("aliases.yaml", aliases);
    write_text("deep.yaml", repeated("[", 1000000));
    write_text("deep.gltf", text("{\"extras\": %s", repeated("[", 1000000)));
    write_text("nodes.gltf", text("{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [%s{}]}", repeated("{},", 1 << 23)));
    write_text("triangles.gltf",
               "{\"asset\": {\"version\": \"2.0\"}, \"accessors\": [{\"componentType\": 5126, \"type\": \"VEC3\", "
               "\"count\": 1500000000}], "
               "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}], \"nodes\": [{\"mesh\": 0}]}");
    write_text("vertices.ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n0\n");
    const char *const cases[][2] = {{"a.glb -p aliases.yaml", "250,000"},
                                    {"a.glb -p deep.yaml", "32"},
                                    {"deep.gltf", "depth"},
                                    {"nodes.gltf", "limit"},
                                    {"triangles.gltf", "134217728 triangles"},
                                    {"vertices.ply", "cut short"},
                                    {"a.glb -s 'render.size=[20000, 20000]'", "limit"}};
    write_ball();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
#ifdef __SANITIZE_ADDRESS__ /* The importer has no limit then. */
        if (g_str_has_suffix(cases[i][0], ".ply"))
            continue;
#endif
        double peak = memory_of(text("gesso render %s -o a.png", cases[i][0]), 1, cases[i][1]);
        CHECK_THAT(peak < 200, "%s takes %g MiB", cases[i][0], peak);
    }
}

TEST(memory_stays_level_over_a_thousand_frames_or_scenes)
{
#ifdef __SANITIZE_ADDRESS__
    skip("the sanitizer keeps what is freed");
#endif
    const char *command =
        "gesso render -e workbench -s 'render={size: [32, 32], samples: 1, passes: [crypto_object]}' -s "
        "camera.turntable=1000 -o 'out/{scene}.#.exr'";
    RUN("mkdir few many && for n in $(seq 1000); do ln %s many/$n.glb; done && ln many/1??.glb few", write_ball());
    CHECK_NEAR(memory_of(text("%s a.glb -f 1-1000", command), 0, "") /
                   memory_of(text("%s a.glb -f 1-100", command), 0, ""),
               1, 0.1);
    CHECK_NEAR(memory_of(text("%s many", command), 0, "") / memory_of(text("%s few", command), 0, ""), 1, 0.1);
}

/* Seeds are sound. The rest once crashed a parser, which must now accept them or say why not. */
TEST(what_the_fuzzer_has_found_is_handled)
{
    for (const char *const *parser =
             (const char *[]){"gltf", "obj", "ply", "stl", "profile", "graphs", "manifests", "frames", NULL};
         *parser; parser++) {
        g_autoptr(GDir) entries = g_dir_open(source_path(text("tests/fuzz/inputs/%s", *parser)), 0, NULL);
        for (const char *name; (name = g_dir_read_name(entries));) {
            size_t size;
            const char *data = read_file(source_path(text("tests/fuzz/inputs/%s/%s", *parser, name)), &size);
            g_autoptr(GError) error = NULL;
            bool accepted = parsers_try(*parser, data, size, &error);
            CHECK_THAT(accepted ? !error : error && strcmp(name, "seed") != 0, "%s/%s: %s", *parser, name,
                       error ? error->message : "no reason");
        }
    }
}
