#include "tests/support/view.h"

#include <string.h>

/* NULL if the profile is fine. */
static const char *complaint(const char *yaml)
{
    gesso_context *context = test_context();
    gesso_profile *profile = gesso_profile_new(context, write_text("in/p.yaml", yaml));
    bool fine = profile && gesso_profile_check(profile);
    gesso_profile_free(profile);
    return fine ? NULL : gesso_last_error(context);
}

/* The line of `gesso profile show` that has a key. */
static const char *line_of(const char *shown, const char *key)
{
    const char *start = strstr(shown, text(" %s: ", key));
    return start ? text("%.*s", (int)strcspn(start, "\n"), start) : NULL;
}

TEST(later_sources_win_and_show_says_where_each_value_is_from)
{
    write_text("show/base.yaml", "extends: preview\nrender:\n  fps: 25\n  samples: 2\n  line_width: 9\n");
    write_text("show/shots/a.yaml", "extends: ../base.yaml\nrender:\n  samples: 3\n  fps: 30\n  line_width: null\n");
    const char *shown = RUN("gesso profile show show/shots/a.yaml -s render.fps=48");
    const char *const expected[][3] = {{"size", "[960, 540]", "preview.yaml:3"},
                                       {"samples", "3", "a.yaml:3"},
                                       {"fps", "48", "-s render.fps"},
                                       {"line_width", "1.5", "default"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        CHECK_HAS(line_of(shown, expected[i][0]), text(": %s ", expected[i][1]));
        CHECK_HAS(line_of(shown, expected[i][0]), expected[i][2]);
    }
    CHECK(!complaint(shown));
}

TEST(a_mistake_is_named_with_its_file_its_line_and_the_nearest_name)
{
    static const char *const cases[][2] = {
        {"render:\n  sampels: 4", "in/p.yaml:2: unknown key 'render.sampels'; the nearest is 'render.samples'"},
        {"samples: 4", "the nearest is 'render.samples'"},
        {"render:\n  samples: many", "p.yaml:2: render.samples needs a whole number, not 'many'"},
        {"render: {samples: 0}", "must be from 1 to 65536"},
        {"render: {size: [1, 2, 3]}", "a list of 2 numbers"},
        {"render: {size: [60000, 60000]}", "past the limit"},
        {"render: {passes: [dept]}", "the nearest is 'depth'"},
        {"render: {fps: 1/0}", "render.fps"},
        {"render: {crop: [1900, 0, 50, 50]}", "must lie in the frame"},
        {"world:\n  color: #ffffff", "quote one that starts with #"},
        {"world: {hdri: sky.exr}", "in/sky.exr"},
        {"engine: caly", "the nearest is 'clay'"},
        {"engines:\n  clay:\n    matcpa: wax",
         "p.yaml:3: unknown key 'engines.clay.matcpa'; the nearest is 'engines.clay.matcap'"},
        {"objects: {a: {engines: {clay: {ao: false}}}}", "can't be set for one object"},
        {"layers: {a: {hide: true}}", "layers.a.objects is missing"},
        {"render:\n\tsamples: 4", "indent with spaces"},
        {"engine: clay\nengine: clay", "p.yaml:2: the key 'engine' appears twice"},
        {"extends: p.yaml", "goes in a circle"},
        {"extends: prevue", "the nearest is 'preview'"},
        {"- a list", "a profile is a mapping"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_HAS(complaint(cases[i][0]), cases[i][1]);
}

TEST(nesting_and_aliases_past_the_limits_are_refused)
{
    CHECK_HAS(complaint(keep(g_strnfill(100000, '['))), "nested more than 32 deep");
    const char *doubling = "a0: &a0 [x, x]";
    for (int i = 1; i < 28; i++)
        doubling = text("%s\na%d: &a%d [*a%d, *a%d]", doubling, i, i, i - 1, i - 1);
    CHECK_HAS(complaint(doubling), "more than 250,000 values");
}

TEST(a_profile_saved_on_windows_means_the_same)
{
    write_text("in/my профиль.YAML", "\xEF\xBB\xBFrender:\r\n  fps: 23.976\r\n  transparent: True\r\n");
    const char *shown = RUN("LC_ALL=de_DE.UTF-8 gesso profile show 'in/my профиль.YAML'");
    CHECK_HAS(line_of(shown, "fps"), ": 23.976 ");
}

TEST(a_hex_colour_is_srgb_and_a_list_is_linear)
{
    const char *scene = source_path("examples/still_life.glb"),
               *empty = "render: {transparent: false}\nobjects: {'*': {hide: true}}\n";
    CHECK_RGB(at(draw(load(scene, text("%sworld: {color: '#ff8000'}", empty)), 1), 0, 0), 1, 0.21586, 0, 2e-4);
    CHECK_RGB(at(draw(load(scene, text("%sworld: {color: [1, 0.5, 0], strength: 4}", empty)), 1), 0, 0), 4, 2, 0, 0);
}

TEST(render_ignores_other_engines_blocks_and_check_warns_of_them)
{
    write_text("in/farm.yaml", "render: {size: [8, 8]}\nengines: {elsewhere: {anything: 1}}");
    RUN("gesso render '%s' -p in/farm.yaml --strict -o out.png", source_path("examples/still_life.glb"));
    CHECK_FAILS(0, "farm.yaml:2: this block is not checked", "gesso profile check in/farm.yaml");
}

TEST(the_shipped_profiles_are_valid_and_the_reference_page_is_current)
{
    RUN("for profile in '%s'/*.yaml '%s'; do gesso profile check --strict \"$profile\" || exit; done",
        source_path("config"), source_path("examples/still_life.yaml"));
    RUN("gesso profile keys | diff - '%s'", source_path("docs/profile-keys.md"));
}
