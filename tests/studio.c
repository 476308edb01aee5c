/* A show's profiles, dailies and catalogues, mostly through the examples in examples/studio. */
#include "tests/support/pictures.h"

#include <string.h>

#define SMALL "-s 'render={size: [96, 48], samples: 2}'"

static const char *example(const char *name)
{
    return source_path(text("examples/studio/%s", name));
}

static const char *string_at(json_t *root, const char *path)
{
    const char *found = json_string_value(json_at(root, path));
    return found ? found : "";
}

TEST(later_profiles_win_and_the_environment_is_read_only_where_one_asks)
{
    write_text("a.yaml", "render: {samples: 3, fps: 30}\noutput: {metadata: {one: !env A, two: !env \"${A}/${B}\", "
                         "three: \"${A}\"}}");
    write_text("b.yaml", "render: {samples: 5}");
    write_text("both.yaml", "extends: [a.yaml, b.yaml]");
    for (const char *const *names = (const char *[]){"both.yaml", "a.yaml b.yaml", NULL}; *names; names++) {
        const char *shown = RUN("A='x: y' B=z gesso profile show %s | tr -s ' '", *names);
        for (const char *const *line = (const char *[]){"samples: 5 # b.yaml:1", "fps: 30 # a.yaml:1", "one: \"x: y\"",
                                                        "two: \"x: y/z\"", "three: \"${A}\"", NULL};
             *line; line++)
            CHECK_HAS(shown, *line);
    }
    CHECK_FAILS(1, "a.yaml:2: !env: the variable B is not set", "env -u B A=1 gesso profile check a.yaml");
    for (int i = 0; i < 20; i++)
        write_text(text("%d.yaml", i), i < 19 ? text("extends: [%d.yaml, %d.yaml]", i + 1, i + 1) : "");
    CHECK_FAILS(1, "more than 1024 files", "gesso profile check 0.yaml");
}

TEST(a_check_lists_every_error_and_compiles_glsl)
{
    write_text("a.yaml", "render: {sampels: 4, fps: 30, size: big}\nlights: {add: {key: {type: lamp}}}\n"
                         "engines: {clay: {tint: 7}}\ngraphs:\n"
                         "  good: {a: {type: glsl, code: 'return vec4(1.0);'}, b: {type: principled, base_color: a}}\n"
                         "  bad: {a: {type: glsl, code: 'return nothing;'}, b: {type: principled, base_color: a}}\n");
    outcome result = shell("gesso profile check a.yaml --json");
    json_t *errors = parse_json(result.output);
    const char *const keys[] = {"render.sampels", "render.size", "lights.add.key.type", "engines.clay.tint",
                                "graphs.bad"};
    REQUIRE(result.status == 1 && json_array_size(errors) == G_N_ELEMENTS(keys), "%s", result.output);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        CHECK_HAS(string_at(errors, text("%zu/key", i)), keys[i]);
    CHECK_HAS(string_at(errors, "4/message"), "nothing");
    CHECK(json_integer_value(json_at(errors, "3/line")) == 3);
}

TEST(the_schema_accepts_the_shipped_profiles_and_refuses_a_wrong_parameter)
{
    if (shell("/usr/bin/python3 -c 'import jsonschema, yaml'").status != 0)
        skip("python3-jsonschema or python3-yaml is not installed");
    const char *validate =
        "/usr/bin/python3 -c 'import json, jsonschema, sys, yaml\n"
        "for path in sys.argv[1:]: jsonschema.validate(yaml.safe_load(open(path)), json.load(open(\"schema\")))'";
    RUN("gesso profile schema >schema && %s '%s'/*.yaml '%s' '%s'", validate, source_path("config"),
        source_path("examples/still_life.yaml"), example("lookdev.yaml"));
    CHECK_FAILS(1, "bloom_treshold", "%s %s", validate, write_text("a.yaml", "engines: {eevee: {bloom_treshold: 1}}"));
}

/* 48 mm on a sensor of 24 mm sees half its distance, so a unit square at distance d has an area of (4 / d)^2. */
TEST(a_keyed_camera_passes_through_its_keys_smoothly_and_holds_beyond_them)
{
    model *scene = model_new();
    QUAD(scene, "card", "paint", -0.5F, -0.5F, 0.5F, 0.5F, 0);
    gesso_renderer *renderer = load(
        model_save(scene, "a.glb"),
        "camera: {orthographic: false, focal_length: 48, keys: {21: {position: [0, 0, 8]}, 1: {position: [0, 0, 4]}, "
        "11: {position: [0, 0, 6]}, 31: {position: [0, 0, 10]}}}");
    const double cases[][2] = {{-5, 4}, {11, 6}, {16, 7}, {13, 6.4}, {6, 4.75}, {99, 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_NEAR(4 / sqrt(area(draw(renderer, (int)cases[i][0]))), cases[i][1], 0.03);
    CHECK_HAS(failure("a.glb", "camera: {keys: {1: {positon: [0, 0, 1]}}}"), "the nearest is 'camera.keys.1.position'");
}

TEST(one_render_writes_aces_exrs_a_prores_with_time_code_and_sound_and_a_thumbnail)
{
    need_program("ffmpeg");
    need_program("oiiotool");
    RUN("ffmpeg -v error -f lavfi -i sine=duration=9 'a tone.wav'");
    RUN("SHOT=sh020 gesso render '%s' -p '%s' " SMALL " -s 'output.sound=a tone.wav' -f 1001-1012 -o 'exr/####.exr' -o "
        "a.mov -o a.mp4 -o a.webm -o a.jpg",
        source_path("examples/still_life.glb"), example("dailies.yaml"));
    const char *header = RUN("oiiotool --info -v exr/1001.exr");
    for (const char *const *part =
             (const char *[]){"shot: \"sh020\"", "lin_ap0_scene", "0.7347, 0.2653", "nominalFocalLength: 35", NULL};
         *part; part++)
        CHECK_HAS(header, *part);
    CHECK(!strstr(header, "overlay.R"));
    CHECK_HAS(RUN("oiiotool --info -v a.jpg"), "480 x  240");
    CHECK_HAS(RUN("ffprobe -v error -show_streams a.mov"), "timecode=00:00:41:17");
    for (const char *const *name = (const char *[]){"a.mov", "a.mp4", "a.webm", NULL}; *name; name++) {
        json_t *probe = parse_json(RUN("ffprobe -v error -show_streams -show_format -of json %s", *name));
        CHECK_HAS(string_at(probe, "streams/1/codec_type"), "audio");
        CHECK_NEAR(g_ascii_strtod(string_at(probe, "format/duration"), NULL), 0.5, 0.1);
    }
}

/* The matrix is that of the Academy's transform from linear Rec. 709. */
TEST(an_exr_in_aces_has_its_numbers_and_reads_back_as_it_was)
{
    write_row("red.exr", 1, (const float[][4]){{1, 0, 0, 1}});
    RUN("gesso convert red.exr -s output.exr_space=aces2065-1 -o aces.exr && gesso convert aces.exr -o back.exr");
    CHECK_RGB(stored("aces.exr").pixels[0], 0.4396, 0.0898, 0.0175, 0.001);
    CHECK_RGB(stored("back.exr").pixels[0], 1, 0, 0, 0.001);
    model *scene = model_new();
    QUAD(scene, "card", "paint", -1, -1, 1, 1, 0);
    RUN("gesso render %s " SMALL " -s 'world.color=[1, 0, 0]' -s output.exr_space=aces2065-1 -o a.exr",
        model_save(scene, "a.glb"));
    CHECK_RGB(stored("a.exr").pixels[0], 0.4396, 0.0898, 0.0175, 0.001);
}

TEST(a_conversion_burns_in_what_the_render_would)
{
    const char *keys = "-s 'overlays=[info]' -s 'overlay.text=\"{shot} {lens}\"'";
    RUN("gesso render '%s' -e clay -s 'render.size=[480, 64]' -s camera.focal_length=35 -s output.metadata.shot=sh020 "
        "%s "
        "-s 'outputs={\"*.exr\": {output: {overlays: false}}}' -f 1017 -o a.exr -o rendered.png",
        source_path("examples/still_life.glb"), keys);
    RUN("gesso convert a.exr %s -o converted.png && gesso convert a.exr -s 'overlays=[info]' -s 'overlay.text=sh020 35 "
        "mm' "
        "-o literal.png && gesso convert a.exr -o plain.png",
        keys);
    CHECK_NEAR(difference(stored("converted.png"), stored("rendered.png")), 0, CODE);
    CHECK_NEAR(difference(stored("converted.png"), stored("literal.png")), 0, 0);
    CHECK(difference(stored("converted.png"), stored("plain.png")) > 0.3);
}

TEST(a_catcher_s_shadow_darkens_the_plate_and_a_constant_fills_the_rest)
{
    RUN("mkdir exr plate && cp '%s' .", example("over_plate.yaml"));
    write_row("exr/0001.exr", 2, (const float[][4]){{0, 0, 0, 0.75F}, {0, 0, 0, 0}});
    write_row("plate/0001.exr", 2, (const float[][4]){{1, 0.5F, 0, 1}, {0, 0, 0, 0}});
    RUN("gesso comp over_plate.yaml -f 1 -o a.exr");
    CHECK_RGB(stored("a.exr").pixels[0], 0.25, 0.125, 0, 0.001);
    CHECK_RGB(stored("a.exr").pixels[1], 0.18, 0.18, 0.18, 0.001);
}

static void write_products(void)
{
    model *scene = model_new();
    BALL(scene, "ball", "paint", 0, 0, 0, 1);
    model_save(scene, "products/plain.glb");
    model_add(scene, "materials", "{'pbrMetallicRoughness': {'baseColorFactor': [1, 0, 0, 1]}}");
    model_set(scene, "extensions/KHR_materials_variants/variants", "[{'name': 'red'}, {'name': '../raw'}]");
    model_set(scene, "meshes/0/primitives/0/extensions/KHR_materials_variants/mappings",
              "[{'material': 1, 'variants': [0]}]");
    model_save(scene, "products/ball.glb");
}

TEST(a_catalogue_has_each_variant_from_each_side_as_a_render_of_it_alone_has)
{
    write_products();
    const char *job = text("gesso render -p '%s' " SMALL, example("catalogue.yaml"));
    RUN("%s products -o 'shop/{scene}/{variant}-{view}.png'", job);
    CHECK_HAS(RUN("find shop -type f | wc -l"), "12");
    CHECK(exists("shop/plain/default-270.png") && exists("shop/ball/_._raw-000.png"));
    RUN("%s products/ball.glb -s views.variants=null -s scene.variant=red -o 'alone-{view}.png'", job);
    CHECK_NEAR(difference(stored("shop/ball/red-090.png"), stored("alone-090.png")), 0, 0);
    CHECK_NEAR(difference(stored("shop/ball/_._raw-090.png"), stored("shop/plain/default-090.png")), 0, 0);
    CHECK_FAILS(1, "plain.glb", "%s products -s 'views.variants=[red]' -o 'red/{scene}-{view}.png'", job);
    CHECK(exists("red/ball-000.png"));
    CHECK_FAILS(2, "{varient} is no field", "%s products -o '{varient}.png'", job);
}

TEST(a_bad_file_in_a_folder_costs_only_its_line)
{
    write_products();
    write_text("products/broken.glb", "glTF");
    write_text("products/lost.obj", "mtllib lost.mtl\nv 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\ncurv 0 1 1 2\n");
    CHECK_FAILS(1, "broken.glb", "gesso info products --jsonl >lines");
    json_t *lines = read_json_lines("lines");
    CHECK(json_array_size(lines) == 4);
    CHECK_HAS(string_at(lines, "1/error"), "cut short");
    CHECK_HAS(string_at(lines, "2/missing/0"), "lost.mtl");
    CHECK_HAS(string_at(lines, "2/warnings/1"), "free-form");
    CHECK_NEAR(json_number_value(json_at(lines, "2/bounds/max/0")), 2, 0);
}
