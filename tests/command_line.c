#include "tests/support/model.h"

#define SMALL "-s 'render.size=[16, 12]'"

static void save_card(const char *path)
{
    model *scene = model_new();
    QUAD(scene, "card \\\\ \\u001b", "paper", -1, -2, 3, 4, 5);
    model_save(scene, path);
}

TEST(frames_and_scenes_get_their_own_files_in_new_folders)
{
    save_card("a.glb");
    save_card("in/b c.gltf");
    RUN("gesso render a.glb 'in/b c.gltf' " SMALL " -f 1-2,5,7-12:4 -o 'out/{scene}/f.###.PNG'");
    CHECK_HAS(RUN("echo out/a/* out/b*/*11*"), "out/a/f.001.PNG out/a/f.002.PNG out/a/f.005.PNG out/a/f.007.PNG "
                                               "out/a/f.011.PNG out/b c/f.011.PNG\n");
    RUN("gesso render a.glb " SMALL " -s render.first_frame=1001 -o 'shot.##.exr'");
    CHECK(exists("shot.1001.exr"));
}

TEST(wrong_usage_exits_with_2_and_writes_nothing)
{
    static const char *const cases[][2] = {
        {"", "Usage"},
        {"paint", "no command 'paint'"},
        {"render a.glb", "-o OUTPUT"},
        {"render -o x.png", "SCENE"},
        {"render a.glb --fast -o x.png", "--fast"},
        {"render a.glb -o {secne}.png", "{secne} is no field"},
        {"render a.glb -o x.gif", "x.gif"},
        {"render a.glb -s samples -o x.png", "KEY=VALUE"},
        {"render a.glb -f 1-3 -o x.png", "needs ####"},
        {"render a.glb -f 3-1 -o x#.png", "runs upwards"},
        {"render a.glb -f 1-2000000000 -o x#.png", "more than a million"},
        {"render a.glb b.glb -o x.png", "needs {path}, or {scene}"},
    };
    save_card("a.glb");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_FAILS(2, cases[i][1], "gesso %s", cases[i][0]);
    CHECK(g_str_equal(RUN("ls"), "a.glb\n"));
}

TEST(a_failure_exits_with_1_and_keeps_the_old_file)
{
    save_card("a.glb");
    write_text("old.exr", "precious");
    CHECK_FAILS(1, "gone.glb", "gesso render gone.glb -o old.exr");
    CHECK_FAILS(1, "old.exr/x.png", "gesso render a.glb " SMALL " -o old.exr/x.png");
    RUN("gesso render a.glb -s 'render.size=[300, 300]' -o new.exr");
    CHECK_FAILS(1, "old.exr",
                "trap '' XFSZ; ulimit -f 1; MESA_SHADER_CACHE_DISABLE=true "
                "gesso render a.glb -s 'render.size=[300, 300]' -o old.exr");
    CHECK(g_str_equal(RUN("cat old.exr*"), "precious"));
}

TEST(info_counts_and_names_what_a_scene_holds)
{
    save_card("a.glb");
    json_t *report = parse_json(RUN("gesso info a.glb --json"));
    CHECK(json_integer_value(json_at(report, "triangles")) == 2);
    CHECK(json_equal(json_at(report, "bounds"), parse_json("{\"min\": [-1.0, -2.0, 5.0], \"max\": [3.0, 4.0, 5.0]}")));
    CHECK_HAS(json_string_value(json_at(report, "objects/0/name")), "card \\ \033");
    CHECK_HAS(RUN("gesso info a.glb"), "card \\ ?");
}

TEST(devices_lists_what_an_index_can_choose)
{
    save_card("a.glb");
    CHECK_HAS(RUN("gesso devices"), "gl 0: ");
    CHECK_FAILS(2, "there is no device 63", "gesso render a.glb -s device.index=63 -o x.png");
}

TEST(with_no_driver_the_message_names_the_package)
{
    save_card("a.glb");
    CHECK_FAILS(1, "libgl1-mesa-dri",
                "__EGL_VENDOR_LIBRARY_FILENAMES=none.json VK_ICD_FILENAMES=none.json gesso devices");
    CHECK_FAILS(1, "libgl1-mesa-dri", "__EGL_VENDOR_LIBRARY_FILENAMES=none.json gesso render a.glb -o x.png");
}

TEST(progress_shows_only_on_a_terminal)
{
    need_program("script");
    save_card("a.glb");
    CHECK(!*RUN("gesso render a.glb " SMALL " -f 1-3 -o x#.png 2>&1"));
    CHECK_HAS(RUN("script -qec \"gesso render a.glb " SMALL " -f 1-3 -o x#.png\" /dev/null"), "###] 3/3");
}

TEST(the_man_page_is_current)
{
    RUN("'%s' gesso | diff - '%s'", source_path("scripts/man-page"), source_path("docs/gesso.1"));
}

static const char *completed(const char *words)
{
    return RUN("bash -c '. \"$0\"; COMP_WORDS=(gesso %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
               "_gesso gesso \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"(${COMPREPLY[*]})\"' '%s'",
               words, source_path("cli/gesso.bash"));
}

TEST(bash_completes_commands_options_engines_and_keys)
{
    CHECK_HAS(completed("co"), "(convert comp)");
    CHECK_HAS(completed("render a.glb --sk"), "(--skip-existing)");
    CHECK_HAS(completed("render -e w"), "(workbench)");
    CHECK_HAS(completed("view -s render.sa"), "(render.samples=)");
    CHECK_HAS(completed("plugin c"), "(check)");
    CHECK_HAS(completed("render -o a"), "()");
}
