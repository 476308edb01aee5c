/* The DRW table, as an engine sees it. */
#include "tests/support/engine.h"
#include "tests/support/pictures.h"

#define WHITE_SURFACE                                                                                                  \
    {                                                                                                                  \
        "white", GESSO_SHADER_SURFACE, .fragment = GLSL("void surface(gesso_surface s) { color = vec4(1.0); }")        \
    }
#define PLACE_VERTEX "gl_Position = gesso_project(gesso_mesh_vertex().position);"

static model *card(void)
{
    model *scene = model_new();
    QUAD(scene, "card", "paper", 0, 0, 0.5F, 0.5F, 0);
    return scene;
}

TEST(a_mesh_shader_passes_varyings_through_a_geometry_stage)
{
    const gesso_shader_desc *shaders =
        SHADERS({"twice", GESSO_SHADER_MESH, .varyings = VARIABLES({"height", GESSO_FLOAT}, {"copy", GESSO_INT}),
                 .vertex = GLSL("void main() { outgoing.height = gesso_mesh_vertex().local.y; " PLACE_VERTEX " }"),
                 .geometry = GLSL("layout(triangles) in; layout(triangle_strip, max_vertices = 6) out;\n"
                                  "void main() { for (int i = 0; i < 6; i++) {\n"
                                  "    gl_Position = gl_in[i % 3].gl_Position - vec4(i / 3, 0, 0, 0);\n"
                                  "    outgoing.height = incoming[i % 3].height; outgoing.copy = i / 3;\n"
                                  "    EmitVertex(); if (i == 2) EndPrimitive(); } }"),
                 .fragment = GLSL("void main() { color = vec4(incoming.height, incoming.copy, 0.0, 1.0); }")});
    image frame = render(card(), puppet((gesso_engine){.shaders = shaders}, NULL));
    CHECK_NEAR(area(frame), 0.5, 1e-3);
    CHECK_RGB(pixel(frame, 40, 20), 1 - 20.5 / 32, 0, 0, 1e-3);
    CHECK_RGB(pixel(frame, 8, 20), 1 - 20.5 / 32, 1, 0, 1e-3);
}

TEST(drawing_every_sample_smooths_a_mesh_shader)
{
    const gesso_shader_desc *shaders =
        SHADERS({"flat", GESSO_SHADER_MESH, .vertex = GLSL("void main() { " PLACE_VERTEX " }"),
                 .fragment = GLSL("void main() { color = vec4(1.0); }")});
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 0.7F);
    image resolved = render(scene, "render: {samples: 64}");
    image smooth =
        render(scene, text("%srender: {samples: 64}",
                           puppet((gesso_engine){.shaders = shaders, .flags = GESSO_ENGINE_DRAW_EVERY_SAMPLE}, NULL)));
    for (int column = 40; column < 60; column++)
        CHECK_NEAR(pixel(smooth, column, 15)[3], pixel(resolved, column, 15)[3], 0.08);
}

static void compute_then_show(gesso_frame *frame)
{
    gesso_buffer numbers = drw->create_buffer(frame, 2, (float[]){1, 2, 3, 4, 5, 6, 7, 8});
    gesso_texture painted = drw->create_texture(frame, &(gesso_texture_desc){GESSO_RGBA16F, 2, 1, NULL});
    drw->dispatch(frame, 0, (uint32_t[]){1, 1, 1},
                  GESSO_INPUTS({"numbers", .buffer = numbers}, {"painted", .texture = painted},
                               {"gains", GESSO_FLOAT, (float[]){10, 100}}));
    drw->draw_fullscreen(frame, 1, 0, GESSO_INPUTS({"numbers", .buffer = numbers}, {"painted", .texture = painted}));
    drw->free_buffer(frame, numbers);
    drw->free_texture(frame, painted);
}

TEST(later_draws_see_what_a_compute_shader_wrote)
{
    const gesso_shader_desc *shaders =
        SHADERS({"fill", GESSO_SHADER_COMPUTE, .workgroup = {2},
                 .inputs = VARIABLES({"numbers", GESSO_BUFFER}, {"painted", GESSO_STORAGE, .format = GESSO_RGBA16F},
                                     {"gains", GESSO_FLOAT, .count = 2}),
                 .compute = GLSL("void main() { int i = int(gl_GlobalInvocationID.x);\n"
                                 "    imageStore(painted, ivec2(i, 0), numbers[i]); numbers[i] *= gains[i]; }")},
                {"show", GESSO_SHADER_FULLSCREEN,
                 .inputs = VARIABLES({"numbers", GESSO_BUFFER}, {"painted", GESSO_IMAGE, GESSO_NEAREST}),
                 .fragment = GLSL("void main() { color = vec4(numbers[0].x, numbers[1].y, texture(painted, "
                                  "gl_FragCoord.xy / gesso.size).z, 1.0); }")});
    image frame = render(card(), puppet((gesso_engine){.shaders = shaders}, compute_then_show));
    CHECK_RGB(at(frame, -0.5, 0), 10, 600, 3, 0);
    CHECK_RGB(at(frame, 0.5, 0), 10, 600, 7, 0);
}

static void fill_layers_then_show(gesso_frame *frame)
{
    for (uint32_t layer = 0; layer < 12; layer++) {
        drw->bind_framebuffer(frame, layer / 6, layer % 6);
        drw->draw_fullscreen(frame, 0, 0, GESSO_INPUTS({"value", GESSO_FLOAT, &(float){(float)layer}}));
        drw->unbind_framebuffer(frame);
    }
    drw->bind_framebuffer(frame, 2, 0);
    drw->draw_fullscreen(frame, 0, GESSO_BLEND_ADD, GESSO_INPUTS({"value", GESSO_FLOAT, &(float){1}}));
    drw->unbind_framebuffer(frame);
    drw->draw_fullscreen(frame, 1, 0,
                         GESSO_INPUTS({"cube", .texture = drw->attachment(frame, 0, 0)},
                                      {"array", .texture = drw->attachment(frame, 1, 0)},
                                      {"count", .texture = drw->attachment(frame, 2, 0)}));
}

TEST(framebuffers_can_be_cubes_arrays_and_scaled_and_start_each_frame_clear)
{
    gesso_engine engine = {
        .framebuffers = FRAMEBUFFERS({"cube", {GESSO_R16F}, 8, 8, .cube = true},
                                     {"array", {GESSO_R16F, GESSO_DEPTH}, .scale = 0.25F, .layers = 6},
                                     {"count", {GESSO_R16F}, 1, 1}),
        .shaders = SHADERS(
            {"fill", GESSO_SHADER_FULLSCREEN, .inputs = VARIABLES({"value", GESSO_FLOAT}),
             .fragment = GLSL("void main() { color = vec4(value); }")},
            {"show", GESSO_SHADER_FULLSCREEN,
             .inputs = VARIABLES({"cube", GESSO_IMAGE_CUBE}, {"array", GESSO_IMAGE_ARRAY}, {"count", GESSO_IMAGE}),
             .fragment =
                 GLSL("void main() { color = vec4(texture(cube, vec3(0, -1, 0)).r, texture(array, vec3(0, 0, 4)).r,\n"
                      "    texture(count, vec2(0)).r, textureSize(array, 0).x); }")})};
    gesso_renderer *renderer = load(model_save(card(), "card.glb"), puppet(engine, fill_layers_then_show));
    CHECK_RGB(at(draw(renderer, 1), 0, 0), 3, 10, 1, 0);
    CHECK_RGB(at(draw(renderer, 2), 0, 0), 3, 10, 1, 0);
    CHECK_NEAR(at(draw(renderer, 3), 0, 0)[3], SIDE / 4.0, 0);
}

static void cast_shadows(gesso_frame *frame)
{
    float matrix[16];
    drw->bind_framebuffer(frame, 0, 0);
    drw->set_view(frame, &(gesso_view){{-3, 0, -2}, {1, 0, -1}, {0, 1, 0}, .height = 4, .clip_end = 10}, matrix);
    drw->draw_depth(frame);
    drw->unbind_framebuffer(frame);
    drw->draw_batch_list(
        frame, drw->create_material_batches(frame, 0), 0,
        GESSO_INPUTS({"shadow", .texture = drw->attachment(frame, 0, 0)}, {"to_light", GESSO_MAT4, matrix}));
}

TEST(a_shadow_map_drawn_from_another_view_falls_where_geometry_says)
{
    gesso_engine engine = {
        .framebuffers = FRAMEBUFFERS({"shadow", {GESSO_DEPTH}, 512, 512}),
        .shaders =
            SHADERS({"lit", GESSO_SHADER_SURFACE,
                     .inputs = VARIABLES({"shadow", GESSO_IMAGE, GESSO_NEAREST}, {"to_light", GESSO_MAT4}),
                     .fragment = GLSL("void surface(gesso_surface s) { vec4 p = to_light * vec4(s.position, 1.0);\n"
                                      "    color = vec4(textureLod(shadow, p.xy, 0.0).r > p.z + 0.01); }")})};
    model *scene = model_new();
    QUAD(scene, "wall", NULL, -2, -2, 2, 2, 0);
    QUAD(scene, "blind", NULL, -0.9F, 0.2F, -0.4F, 0.7F, 1);
    image shade = render(scene, puppet(engine, cast_shadows));
    CHECK_NEAR(area(shade), 0.25, 0.02);
    CHECK_NEAR(center(shade, 0), 0.35, 0.02);
    CHECK_NEAR(center(shade, 1), 0.45, 0.02);
}

static void wire_over_depth(gesso_frame *frame)
{
    drw->draw_depth(frame);
    gesso_batch second = drw->batch(frame, drw->create_material_batches(frame, 0), 1);
    drw->draw_batch(frame, second, GESSO_DEPTH_TEST, NULL);
}

TEST(a_mesh_shader_is_tested_against_the_hosts_depth)
{
    model *scene = card();
    QUAD(scene, "wall", "brick", -2, -2, 2, 2, -1);
    const gesso_shader_desc *shaders =
        SHADERS({"flat", GESSO_SHADER_MESH, .vertex = GLSL("void main() { " PLACE_VERTEX " }"),
                 .fragment = GLSL("void main() { color = vec4(1.0); }")});
    CHECK_NEAR(area(render(scene, puppet((gesso_engine){.shaders = shaders}, wire_over_depth))), 3.75, 1e-3);
}

TEST(position_and_coverage_functions_shape_the_picture_and_the_depth)
{
    gesso_engine engine = {.shaders = SHADERS(WHITE_SURFACE),
                           .params = PARAMS({"shift", GESSO_VEC3, "[0, 0, 0]", .help = "Moves all."}),
                           .shape_params = (const char *[]){"shift", NULL},
                           .position = GLSL("vec3 position(gesso_vertex v) { return v.position + shift; }"),
                           .coverage =
                               GLSL("float coverage(gesso_surface s) { return s.local.x < 5.25 ? 1.0 : 0.5; }")};
    model *scene = model_new();
    QUAD(scene, "outside the frame", NULL, 5, 0, 5.5F, 0.5F, 0);
    image frame = render(scene, text("%sengines: {puppet: {shift: [-5, 0, 2]}}", puppet(engine, NULL)));
    CHECK_NEAR(area(frame), 0.125 + 0.0625, 0.004);
    CHECK_NEAR(at(frame, 0.1, 0.25)[3], 1, 0);
    CHECK_NEAR(at(pass(frame, "depth"), 0.1, 0.25)[0], 3, 1e-4);
}

static void blend_three_ways(gesso_frame *frame)
{
    static const gesso_source fill = {"fill.glsl", "void main() { color = value; }"};
    static const gesso_variable inputs[] = {{"value", GESSO_VEC4, GESSO_CONSTANT}, {0}};
    uint32_t shader = drw->create_shader(
        frame, &(gesso_shader_desc){"fill", GESSO_SHADER_FULLSCREEN, .fragment = &fill, .inputs = inputs});
    const uint32_t states[] = {0, GESSO_BLEND_OVER, GESSO_BLEND_ADD, GESSO_BLEND_MULTIPLY};
    const float values[][4] = {{1, 2, 4, 1}, {1, 0, 0, 0.75F}, {0, 1, 0, 0}, {1, 1, 0.25F, 1}};
    for (int i = 0; i < 4; i++)
        drw->draw_fullscreen(frame, shader, states[i], GESSO_INPUTS({"value", GESSO_VEC4, values[i]}));
}

TEST(a_shader_made_while_drawing_blends_in_each_way)
{
    CHECK_RGB(at(render(card(), puppet((gesso_engine){0}, blend_three_ways)), 0, 0), 1.25, 1.5, 0.25, 0);
}

static GString *seen;

static void list_batches(gesso_frame *frame)
{
    gesso_batch_list list = drw->create_param_batches(frame, 0, "rank");
    gesso_batch batch;
    for (uint32_t i = 0; (batch = drw->batch(frame, list, i)).id; i++)
        g_string_append_printf(seen, "%g ", drw->param(frame, batch, "rank"));
}

TEST(objects_with_one_value_of_a_parameter_share_a_batch)
{
    model *scene = card();
    for (int i = 0; i < 4; i++)
        model_add(scene, "nodes", text("{'name': 'copy%d', 'mesh': 0}", i));
    g_autoptr(GString) values = seen = g_string_new(NULL);
    gesso_engine engine = {.shaders = SHADERS(WHITE_SURFACE),
                           .params = PARAMS({"rank", GESSO_INT, .scopes = GESSO_SCOPE_OBJECT, .help = "Sorts."})};
    render(scene,
           text("%sobjects: {copy0: &two {engines: {puppet: {rank: 2}}}, copy3: *two}", puppet(engine, list_batches)));
    CHECK_THAT(g_str_equal(values->str, "0 2 "), "the batches are %s", values->str);
}

static void fill_with_tint(void *instance G_GNUC_UNUSED, gesso_frame *frame)
{
    float tint[4];
    drw->param_vector(frame, (gesso_batch){0}, "tint", tint);
    drw->draw_fullscreen(frame, 0, 0, GESSO_INPUTS({"value", GESSO_VEC4, tint}));
}

TEST(a_final_frame_has_its_own_callback_which_reads_a_vector)
{
    gesso_engine engine = {.shaders =
                               SHADERS({"fill", GESSO_SHADER_FULLSCREEN, .inputs = VARIABLES({"value", GESSO_VEC4}),
                                        .fragment = GLSL("void main() { color = vec4(value.rgb, 1.0); }")}),
                           .params = PARAMS({"tint", GESSO_COLOR, .help = "Fills."}),
                           .render_realtime = fill_with_tint};
    image frame = render(card(), text("%sengines: {puppet: {tint: '#ff8000'}}", puppet(engine, NULL)));
    CHECK_RGB(at(frame, 0, 0), 1, decoded(128 / 255.0), 0, 1e-3);
}

static void show_three_formats(gesso_frame *frame)
{
    gesso_texture_desc pair = {GESSO_RG16F, 2, 1, (float[]){1, 2, 3, 4}, .from_floats = true};
    gesso_texture_desc two = {GESSO_RG32UI, 1, 1, (uint32_t[]){5, 6}};
    gesso_texture_desc four = {GESSO_RGBA32UI, 1, 1, (uint32_t[]){7, 8, 9, UINT32_MAX - 10}};
    drw->draw_fullscreen(frame, 0, 0,
                         GESSO_INPUTS({"pair", .texture = drw->create_texture(frame, &pair)},
                                      {"two", .texture = drw->create_texture(frame, &two)},
                                      {"four", .texture = drw->create_texture(frame, &four)}));
}

TEST(a_texture_can_repeat_and_hold_whole_words)
{
    const gesso_shader_desc *shaders =
        SHADERS({"show", GESSO_SHADER_FULLSCREEN,
                 .inputs = VARIABLES({"pair", GESSO_IMAGE, GESSO_REPEAT}, {"two", GESSO_IMAGE_UINT},
                                     {"four", GESSO_IMAGE_UINT}),
                 .fragment = GLSL("void main() { color = vec4(texture(pair, vec2(1.25, 0.5)).g,\n"
                                  "    texelFetch(two, ivec2(0), 0).g, ~texelFetch(four, ivec2(0), 0).a, 1.0); }")});
    CHECK_RGB(at(render(card(), puppet((gesso_engine){.shaders = shaders}, show_three_formats)), 0, 0), 2, 6, 10, 0);
}

static int mistake;

static void make_a_mistake(gesso_frame *frame)
{
    gesso_texture texture = drw->create_texture(frame, &(gesso_texture_desc){GESSO_R8, 1, 1, NULL});
    gesso_input inputs[] = {{"source", .texture = texture}, {"gain", GESSO_FLOAT, &(float){1}}, {0}};
    switch (mistake) {
    case 0:
        drw->free_texture(frame, texture);
        break;
    case 1:
        inputs[1].type = GESSO_VEC3;
        break;
    case 2:
        inputs[1].name = "gian";
        break;
    case 3:
        inputs[1].name = NULL;
        break;
    case 4:
        drw->bind_framebuffer(frame, 0, 0);
        inputs[0].texture = drw->attachment(frame, 0, 0);
        break;
    case 5:
        drw->bind_framebuffer(frame, 0, 0);
        break;
    case 6:
        drw->bind_framebuffer(frame, 1, 0);
        break;
    case 7:
        drw->unbind_framebuffer(frame);
        break;
    case 8:
        drw->create_material_batches(frame, 0);
        break;
    default:
        drw->fail(frame, "out of ink");
    }
    drw->draw_fullscreen(frame, 0, 0, inputs);
}

TEST(a_mistake_names_the_engine_the_call_and_the_cause)
{
    static const char *const messages[] = {
        "draw_fullscreen: input 'source' of shader 'copy': the texture's handle is stale",
        "draw_fullscreen: input 'gain' of shader 'copy': it is declared as float",
        "draw_fullscreen: shader 'copy' declares no input 'gian'",
        "draw_fullscreen: input 'gain' of shader 'copy' has no value",
        "draw_fullscreen: input 'source' of shader 'copy': the texture is attached to the bound framebuffer",
        "bind_framebuffer: the draw callback returned without unbinding",
        "bind_framebuffer: there is no framebuffer 1",
        "unbind_framebuffer: nothing is bound",
        "create_material_batches: shader 'copy' is of the wrong kind",
        "out of ink",
    };
    gesso_engine engine = {.framebuffers = FRAMEBUFFERS({"spare", {GESSO_RGBA8}}),
                           .shaders =
                               SHADERS({"copy", GESSO_SHADER_FULLSCREEN,
                                        .inputs = VARIABLES({"source", GESSO_IMAGE}, {"gain", GESSO_FLOAT}),
                                        .fragment = GLSL("void main() { color = gain * texture(source, vec2(0)); }")})};
    model_save(card(), "card.glb");
    for (mistake = 0; mistake < (int)G_N_ELEMENTS(messages); mistake++)
        CHECK_HAS(failure("card.glb", puppet(engine, make_a_mistake)), text("engine 'puppet': %s", messages[mistake]));
}

TEST(a_glsl_error_names_the_engine_the_file_and_the_line)
{
    const gesso_source broken = {"shaders/ink.glsl",
                                 "void surface(gesso_surface s)\r\n{\r\n    color = nonsense;\r\n}"};
    gesso_engine engine = {
        .shaders = SHADERS({"ink", GESSO_SHADER_SURFACE, .common = GESSO_SOURCES(GLSL("\n\n")), .fragment = &broken})};
    const char *message = failure(model_save(card(), "card.glb"), puppet(engine, NULL));
    CHECK_HAS(message, "engine 'puppet'");
    CHECK_HAS(message, "shaders/ink.glsl:3:");
    CHECK_HAS(message, "nonsense");
}
