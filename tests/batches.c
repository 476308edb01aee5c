/* Many scenes, views and frames in one run, and what is told of them. */
#include "tests/support/pictures.h"

#include <string.h>

#define RENDER "gesso render -e workbench -s 'render.size=[64, 48]' "

static const char *write_ball(const char *path, float x)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    BALL(scene, "moon", NULL, x, 0, 1, 0.5F);
    return model_save(scene, path);
}

static const char *field(json_t *lines, int line, const char *name)
{
    const char *value = json_string_value(json_at(lines, text("%d/%s", line, name)));
    return value ? value : "(none)";
}

/* Assimp's stack overflows on a node that holds itself. */
TEST(a_bad_file_costs_only_itself_and_the_report_says_why)
{
    write_ball("in/a.glb", 1);
    write_text("in/b.gltf", "{\"asset\": ");
    write_text("in/c.dae", "<COLLADA version='1.4.1'><library_nodes><node id='a'><instance_node url='#a'/></node>"
                           "</library_nodes><library_visual_scenes><visual_scene id='s'><node><instance_node url='#a'/>"
                           "</node></visual_scene></library_visual_scenes><scene><instance_visual_scene url='#s'/>"
                           "</scene></COLLADA>");
    write_text("in/notes.txt", "no scene");
    write_text("in/z \"ü\"/a.obj", "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    CHECK_FAILS(1, "2 of 4 inputs failed", RENDER "in -o 'out/{path}.png' --report out/report.jsonl");
    json_t *lines = read_json_lines("out/report.jsonl");
    CHECK(json_array_size(lines) == 4);
    for (int i = 0; i < 4; i++) {
        CHECK_HAS(field(lines, i, "status"), i % 3 ? "failed" : "written");
        CHECK_HAS(field(lines, i, "error"), i % 3 ? field(lines, i, "input") : "(none)");
        CHECK(exists(field(lines, i, "output")) == !(i % 3) &&
              json_number_value(json_at(lines, text("%d/seconds", i))) > 0);
    }
    CHECK_HAS(field(lines, 2, "error"), "crashed the importer");
    CHECK_HAS(field(lines, 3, "warnings/0"), "lost.mtl");
    CHECK_HAS(field(lines, 3, "output"), "out/z \"ü\"/a.obj.png");
}

TEST(a_scene_has_the_same_bits_in_a_batch_as_alone)
{
    write_ball("a.glb", 3), write_ball("b.glb", -1);
    for (const char *const *engine = (const char *[]){"clay", "workbench", "eevee", "tracer", NULL}; *engine;
         engine++) {
        RUN(RENDER "-e %s -s render.samples=4 a.glb b.glb -o '{scene}.exr' && " RENDER
                   "-e %s -s render.samples=4 b.glb -o alone.exr",
            *engine, *engine);
        CHECK_NEAR(difference(stored("b.exr"), stored("alone.exr")), 0, 0);
    }
}

TEST(outputs_that_would_share_a_file_are_refused_before_any_work)
{
    write_ball("x/a.glb", 1), write_ball("y/a.glb", 1), write_text("report", "{\"output\": 1}");
    CHECK_FAILS(2, "{path}", RENDER "x y -o '{scene}.png' --report report");
    CHECK_FAILS(2, "{view}", RENDER "x -s views.around=2 -o a.png");
    CHECK(!exists("a.png") && strcmp(read_file("report", NULL), "{\"output\": 1}") == 0);
    CHECK_FAILS(2, "is no report", RENDER "-o a.png --report */a.glb");
    CHECK_FAILS(2, "named twice", RENDER "x -o a.png --contact-sheet a.png");
}

TEST(views_are_those_of_the_named_cameras_or_of_a_turntable)
{
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    BALL(scene, "moon", NULL, 1, 0, 1, 0.5F);
    model_add(scene, "cameras", "{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}");
    model_add(scene, "nodes", "{'name': 'near', 'camera': 0, 'translation': [0, 0, 3]}");
    model_add(scene, "nodes", "{'name': 'far', 'camera': 0, 'translation': [0, 0, 9]}");
    RUN(RENDER "%s -s 'views.cameras=[near, far]' -o '{view}.png' && " RENDER "a.glb -s camera.name=far -o one.png",
        model_save(scene, "a.glb"));
    CHECK(difference(stored("far.png"), stored("one.png")) == 0 &&
          difference(stored("near.png"), stored("one.png")) > 0.1);
    RUN(RENDER "a.glb -s views.around=4 -s camera.automatic=true -o '{view}.png' && " RENDER
               "a.glb -s camera.turntable=4 -s camera.automatic=true -f 2 -o two.png");
    CHECK(difference(stored("090.png"), stored("two.png")) < CODE &&
          difference(stored("180.png"), stored("two.png")) > 0.1);
}

/* Cells are 256 pixels wide, with 6 between them. */
TEST(a_contact_sheet_shows_each_output_in_its_colours)
{
    write_row("a.exr", 1, (const float[][4]){{0.5F, 0.2F, 0.1F, 1}});
    write_row("b.exr", 1, (const float[][4]){{0.1F, 0.2F, 0.5F, 1}});
    CHECK_FAILS(1, "1 of 3 inputs failed",
                "gesso convert a.exr b.exr lost.exr -s 'render.size=[1, 1]' -s color.exposure=1 -o '{scene}.png' "
                "--contact-sheet sheet.png");
    CHECK_RGB(pixel(stored("sheet.png"), 134, 134), 1, encoded(0.4), encoded(0.2), CODE);
    CHECK_RGB(pixel(stored("sheet.png"), 396, 134), encoded(0.2), encoded(0.4), 1, CODE);
    CHECK(stored("sheet.png").height > 512);
}

TEST(outputs_record_what_made_them)
{
    need_program("oiiotool");
    RUN(RENDER "%s -o a.png -o a.exr && " RENDER "a.glb -s color.exposure=1 -o b.png", write_ball("a.glb", 1));
    const char *hash = RUN("oiiotool --info -v a.png | grep profile_hash");
    for (const char *const *part =
             (const char *[]){text("Gesso %s", gesso_version()), "engine: \"workbench\"", "device: \"", hash, NULL};
         *part; part++)
        CHECK_HAS(RUN("oiiotool --info -v a.exr"), *part);
    CHECK(!strstr(RUN("oiiotool --info -v b.png"), hash));
}

TEST(progress_for_openjd_is_in_its_lines_and_no_name_can_add_one)
{
    CHECK_HAS(RUN(RENDER "%s -f 1-4 -o '#.png' --progress openjd", write_ball("a.glb", 1)),
              "\nopenjd_progress: 75.0\nopenjd_status: 3 of 4\nopenjd_progress: 100.0\n");
    outcome result = shell(RENDER "'a\nopenjd_env: X=1' -o a.png --progress openjd 2>&1");
    CHECK_HAS(result.output, "\nopenjd_fail: a");
    CHECK(!strstr(result.output, "\nopenjd_env"));
}

TEST(a_frame_in_tiles_is_the_frame_in_one_piece)
{
    for (const char *const *engine = (const char *[]){"clay", "workbench", "eevee", NULL}; *engine; engine++) {
        const char *keys = text("engine: %s\nrender: {size: [700, 300], samples: 4, transparent: false, passes: "
                                "[depth, crypto_object]}\ncamera: null\n",
                                *engine);
        image whole = draw(load(source_path("examples/still_life.glb"), keys), 1),
              tiled = draw(load(source_path("examples/still_life.glb"), text("%sdevice: {tile_size: 512}", keys)), 1);
        CHECK_NEAR(mean_difference(tiled, whole), 0, 0.001);
        CHECK_NEAR(mean_difference(matte(tiled, "crypto_object", NULL), matte(whole, "crypto_object", NULL)), 0, 1e-4);
    }
}

TEST(bloom_and_soft_shadows_cross_the_seams_of_tiles)
{
    const char *keys = "engine: eevee\nrender: {size: [900, 400], samples: 1, transparent: false}\ncamera: null\n"
                       "engines: {eevee: {bloom: 0.5, bloom_threshold: 0, bloom_radius: 0.1, reflections: false}}\n";
    image whole = draw(load(source_path("examples/still_life.glb"), keys), 1),
          tiled = draw(load(source_path("examples/still_life.glb"), text("%sdevice: {tile_size: 512}", keys)), 1);
    CHECK_NEAR(mean_difference(tiled, whole), 0, 5e-5);
}

TEST(a_frame_may_be_wider_than_the_device_allows)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -2000, -2, 2000, 0, 0);
    image frame = render(scene, "render: {size: [40000, 8], samples: 1}");
    int wrong = 0;
    for (int x = 0; x < 40000; x++)
        wrong += pixel(frame, x, 6)[3] != (float)(x >= 12000 && x < 28000) || pixel(frame, x, 1)[3] != 0;
    CHECK_NEAR(wrong, 0, 0);
}
