/* An input that crashes, hangs or takes all memory fails alone, and the report says so. */
#include "tests/support/kit.h"

#include <string.h>

/* AddressSanitizer would turn the signal into an exit status. */
#define RENDER "ASAN_OPTIONS=handle_segv=0:detect_leaks=0 gesso render -e moody -s 'render.size=[16, 16]' "

/* An engine that runs a statement when a scene has two objects and the time is not 0. */
static void build_engine(const char *statement)
{
    start_engine("moody");
    replace_in(
        "moody.c", "#include <gesso/drw.h>",
        "#define _POSIX_C_SOURCE 200809L\n#include <gesso/drw.h>\n#include <gesso/scene.h>\n#include <signal.h>\n"
        "#include <stdlib.h>\n#include <unistd.h>\nstatic const gesso_scene *scene;");
    replace_in("moody.c", "(void)user;", "(void)user;\nscene = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);");
    replace_in("moody.c", ".params = params,", ".params = params, .flags = GESSO_ENGINE_SCENE,");
    replace_in("moody.c", "    drw->draw_background(",
               text("if (scene->info(frame)->instance_count == 2 && drw->info(frame)->time > 0) { %s; }\n"
                    "drw->draw_background(",
                    statement));
    RUN("make");
}

static void write_scenes(void)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -1, -1, 1, 1, 0);
    model_save(scene, "a.glb");
    model_save(scene, "c.glb");
    QUAD(scene, "another", NULL, -1, -1, 1, 1, 1);
    model_save(scene, "b.glb");
}

/* Claims that each line is true of its file, and returns the first letters of the statuses. */
static const char *check_report(const char *cause)
{
    json_t *lines = read_json_lines("report");
    char *letters = keep(g_malloc0(json_array_size(lines) + 1));
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        letters[i] = *json_string_value(json_at(line, "status"));
        CHECK(exists(json_string_value(json_at(line, "output"))) == (letters[i] == 'w'));
        if (letters[i] != 'f')
            continue;
        CHECK_HAS(json_string_value(json_at(line, "error")), json_string_value(json_at(line, "input")));
        CHECK_HAS(json_string_value(json_at(line, "error")), "engine 'moody'");
        CHECK_HAS(json_string_value(json_at(line, "error")), cause);
    }
    return letters;
}

/* The crash may come before or after the scene's first frame has been written. */
static void check_only_b_fails(const char *options, const char *cause)
{
    write_scenes();
    CHECK_FAILS(1, "1 of 3 inputs failed", RENDER "?.glb -f 1-3 -o '{scene}#.png' --report report %s", options);
    const char *letters = check_report(cause);
    CHECK_THAT(g_pattern_match_simple("www?ffwww", letters), "%s", letters);
}

TEST(an_engine_that_crashes_fails_only_that_scene)
{
    build_engine("raise(SIGSEGV)");
    check_only_b_fails("", "SIGSEGV");
}

TEST(so_does_one_that_the_kernel_kills)
{
    build_engine("raise(SIGKILL)");
    check_only_b_fails("", "memory");
}

TEST(so_does_one_that_exits_as_if_all_were_well)
{
    build_engine("_Exit(0)");
    check_only_b_fails("", "with status 0");
}

TEST(so_does_one_that_hangs_and_ignores_signals)
{
    build_engine("signal(SIGTERM, SIG_IGN); for (;;) pause()");
    check_only_b_fails("--timeout 8", "timeout of 8 s");
}

TEST(the_movies_of_the_other_scenes_are_whole)
{
    need_program("ffmpeg");
    build_engine("raise(SIGSEGV)");
    write_scenes();
    CHECK_FAILS(1, "SIGSEGV", RENDER "?.glb -f 1-3 -o '{scene}.mov' --report report");
    CHECK_HAS(check_report("SIGSEGV"), "wfw");
    CHECK_HAS(RUN("ffprobe -v error -count_frames -show_streams a.mov"), "nb_read_frames=3");
    CHECK_HAS(RUN("ffprobe -v error -count_frames -show_streams c.mov"), "nb_read_frames=3");
}

TEST(an_engine_that_crashes_as_it_loads_replaces_the_old_report)
{
    build_engine("");
    write_scenes();
    RUN(RENDER "?.glb -o '{scene}.png' --report report && rm ?.png");
    replace_in("moody.c", "(void)host;", "raise(SIGSEGV);\n(void)host;");
    CHECK_FAILS(1, "3 of 3 inputs failed",
                "rm moody.so && make >&2 && " RENDER "?.glb -o '{scene}.png' --report report");
    CHECK_HAS(check_report("SIGSEGV"), "fff");
}

TEST(a_file_is_reported_while_the_next_frame_is_still_being_drawn)
{
    build_engine("for (;;) pause()");
    write_scenes();
    RUN(RENDER
        "b.glb -f 1-2 -o '#.png' --report report & "
        "timeout 60 sh -c 'until grep -qs written report; do sleep 0.05; done'; status=$?; kill -9 $!; exit $status");
    CHECK(strcmp(check_report(""), "w") == 0);
}

TEST(a_timeout_leaves_no_file_that_the_report_calls_failed)
{
    write_scenes();
    RUN("gesso render a.glb -e clay -s 'render.size=[8, 8]' -o a.png");
    for (int round = 0; round < 4; round++) {
        shell("rm -rf out; gesso convert a.png -f 1-5000 -o 'out/#.png' --timeout 0.05 --report report");
        CHECK(strcmp(RUN("ls out | wc -l"), RUN("grep written report | wc -l")) == 0);
    }
}

/* The middle scene loads while the first is drawn, so at first either may be to blame. */
TEST(a_scene_that_takes_all_memory_fails_alone)
{
#ifdef __SANITIZE_ADDRESS__
    skip("the sanitizer needs all the address space");
#endif
    build_engine("");
    write_scenes();
    model *swarm = model_new();
    QUAD(swarm, "swarm", NULL, 0, 0, 1, 1, 0);
    int copies = model_add(swarm, "accessors", "{'componentType': 5126, 'count': 16000000, 'type': 'VEC3'}");
    model_set(swarm, "nodes/0/extensions/EXT_mesh_gpu_instancing", text("{'attributes': {'TRANSLATION': %d}}", copies));
    model_save(swarm, "b.glb");
    CHECK_FAILS(1, "1 of 3 inputs failed", "ulimit -d 2000000; " RENDER "?.glb -o '{scene}.png' --report report");
    CHECK_HAS(check_report("out of memory"), "wfw");
}
