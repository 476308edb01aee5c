/* What must be the same on every back end, and on the device as on the processor. */
#include "tests/support/engine.h"
#include "tests/support/pictures.h"

#include "drw/call.h"
#include "drw/devices.h"
#include "drw/program_cache.h"

static void draw_screen(gesso_frame *frame)
{
    drw->draw_fullscreen(frame, 0, 0, NULL);
}

/* Twelve stops of many hues, some of them negative or half transparent. */
static const char *chart_engine(void)
{
    static const gesso_source chart = {
        "chart.glsl",
        "void main() { vec2 p = gl_FragCoord.xy / 64.0; float a = p.y < 0.1 ? 0.5 : 1.0;"
        "color = vec4((0.48 + 0.5 * sin(p.y * vec3(31.0, 47.0, 73.0))) * exp2(12.0 * p.x - 9.0) * a, a); }"};
    static const gesso_shader_desc shaders[2] = {{"chart", GESSO_SHADER_FULLSCREEN, .fragment = &chart}};
    return puppet((gesso_engine){.shaders = shaders}, draw_screen);
}

static image displayed(const char *profile)
{
    uint8_t codes[SIDE * SIDE * 4];
    gesso_renderer *renderer = load(model_save(model_new(), "empty.glb"), profile);
    image frame = draw(renderer, 1);
    REQUIRE(gesso_renderer_display(renderer, "color", codes), "%s: %s", profile, last_error());
    for (int i = 0; i < SIDE * SIDE * 4; i++)
        frame.pixels[i / 4][i % 4] = (float)codes[i] / 255;
    return frame;
}

static void check_display(const char *color_keys)
{
    const char *profile = text("%scolor: {%s}\n", chart_engine(), color_keys);
    image light = render(model_new(), profile);
    write_row("chart.exr", SIDE * SIDE, (const float(*)[4])light.pixels);
    RUN("gesso convert chart.exr -s 'color={%s}' -o chart.png", color_keys);
    image file = stored("chart.png");
    file.width = file.height = SIDE;
    for (const char *const *device = (const char *[]){"{}", "{srgb: shader}", "{backend: gles}", NULL}; *device;
         device++) {
        double error = difference(displayed(text("%sdevice: %s", profile, *device)), file);
        CHECK_THAT(error <= CODE, "%s on %s differs by %g codes", color_keys, *device, 255 * error);
    }
}

TEST(the_devices_display_transform_is_within_a_code_of_a_files)
{
    check_display("view: standard");
    check_display("view: agx, exposure: 1");
    check_display(
        "view: pbr_neutral, gamma: 1.3, curves: {rgb: [[0, 0], [0.2, 0.3], [1, 1]], blue: [[0, 0.1], [1, 0.9]]}");
    write_ocio_config();
    check_display("ocio: {config: ocio/config.ocio, look: warm}");
    check_display("ocio: {config: ocio/config.ocio}, view: Tables");
}

TEST(so_are_its_proofs_and_output_profiles)
{
    check_display(text("proof: %s, gamut_warning: true, output_profile: %s", data_path("icc/profiles/sRGB-v4.icc"),
                       data_path("icc/profiles/Rec2020-v4.icc")));
    check_display(text("proof: %s, intent: perceptual", press_profile()));
}

TEST(the_display_has_a_switch_of_its_own)
{
    image raw = displayed(text("%scolor: {view: raw}", chart_engine()));
    CHECK_NEAR(difference(displayed(text("%scolor: {manage: {display: false}}", chart_engine())), raw), 0, 0);
    CHECK(difference(displayed(text("%scolor: {manage: {file_output: false}}", chart_engine())), raw) > 0.2);
}

TEST(gles_draws_what_gl_draws)
{
    const char *keys =
        "camera: {position: null, orthographic: false, f_stop: 0.2}\nrender: {samples: 32, transparent: false}\n"
        "objects: {knot: {engines: {clay: {matcap: jade}}}}\n";
    for (const char *const *by = (const char *[]){"auto", "device", NULL}; *by; by++) {
        image gl = draw(load(source_path("examples/still_life.glb"), text("%sdevice: {visibility: %s}", keys, *by)), 1);
        image gles = draw(
            load(source_path("examples/still_life.glb"), text("%sdevice: {visibility: %s, backend: gles}", keys, *by)),
            1);
        CHECK_NEAR(mean_difference(gl, gles), 0, 1e-4);
        CHECK_NEAR(mean_difference(pass(gl, "depth"), pass(gles, "depth")), 0, 1e-4);
    }
}

TEST(an_engine_that_needs_what_a_back_end_lacks_is_refused_with_the_reason)
{
    const char *engine =
        puppet((gesso_engine){.needs = GESSO_NEEDS_DOUBLES,
                              .shaders = SHADERS({"wide", GESSO_SHADER_FULLSCREEN,
                                                  .fragment = GLSL("void main() { color = vec4(dvec4(0.25)); }")})},
               draw_screen);
    CHECK_NEAR(render(model_new(), engine).pixels[0][0], 0.25, 0);
    CHECK_HAS(failure("scene.glb", text("%sdevice: {backend: gles}", engine)), "engine 'puppet' needs doubles in GLSL");
}

static void draw_volume(gesso_frame *frame)
{
    gesso_texture volume =
        drw->create_texture(frame, &(gesso_texture_desc){GESSO_R8, 1, 1, (uint8_t[]){0, 255}, .depth = 2});
    drw->draw_fullscreen(frame, 0, 0, GESSO_INPUTS({"volume", .texture = volume}));
}

TEST(a_volume_is_interpolated_between_its_images)
{
    const char *engine = puppet(
        (gesso_engine){
            .shaders = SHADERS({"slice", GESSO_SHADER_FULLSCREEN, .inputs = VARIABLES({"volume", GESSO_IMAGE_VOLUME}),
                                .fragment = GLSL("void main() { color = texture(volume, vec3(0.375)); }")})},
        draw_volume);
    CHECK_NEAR(render(model_new(), engine).pixels[0][0], 0.25, CODE);
}

static const drw_backend *real_backend;
static int programs_made, programs_freed;

static drw_program *count_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log)
{
    programs_made++;
    return real_backend->program_new(device, sources, log);
}

static void count_program_free(drw_device *device, drw_program *program)
{
    programs_freed++;
    real_backend->program_free(device, program);
}

/* A canvas of one pixel, and a shader that has a program for each value that it fills the pixel with. */
typedef struct {
    drw_canvas *canvas;
    drw_shader *shader;
} filler;

static filler filler_new(drw_device *device)
{
    static const gesso_variable inputs[] = {{"red", GESSO_FLOAT, GESSO_CONSTANT}, {0}};
    static const gesso_source source = {"fill.frag", "void main() { color = vec4(red); }"};
    static const gesso_shader_desc fill = {"fill", GESSO_SHADER_FULLSCREEN, .inputs = inputs, .fragment = &source};
    color_working *space = keep(g_new0(color_working, 1));
    space->primaries = *color_space_primaries(&(color_space){.kind = COLOR_SRGB});
    drw_canvas_desc desc = {.width = 1, .height = 1, .samples = 1, .shape.space = space};
    return (filler){drw_canvas_new(device, &desc, NULL), drw_shader_new(device, &fill)};
}

static void filler_free(filler self)
{
    drw_shader_free(self.shader);
    drw_canvas_free(self.canvas);
}

/* Returns the pixel's code. */
static int fill_pixel(filler self, float red)
{
    drw_device *device = self.canvas->device;
    drw_pass target = {.target.colors = {drw_texture_new(device, GESSO_RGBA8, 1, 1)}};
    uint8_t codes[4];
    CHECK(drw_fullscreen(self.canvas, &target, self.shader, 0, &(drw_input){.values = &red}, NULL));
    device->backend->texture_read(device, target.target.colors[0], 0, (rect){0, 0, 1, 1}, GESSO_RGBA8, codes);
    drw_target_free(device, &target.target);
    return codes[0];
}

static int fill_new_canvas(drw_device *device, float red)
{
    filler fresh = filler_new(device);
    int code = fill_pixel(fresh, red);
    filler_free(fresh);
    return code;
}

TEST(a_program_is_compiled_once_and_lasts_as_long_as_its_device)
{
    drw_device *device = drw_open(0, 0, "", NULL);
    REQUIRE(device, "there is no OpenGL device");
    real_backend = device->backend;
    drw_backend counting = *real_backend;
    counting.program_new = count_program_new;
    counting.program_free = count_program_free;
    device->backend = &counting;

    CHECK_NEAR(fill_new_canvas(device, 0.2F), 51, 0);
    CHECK_NEAR(fill_new_canvas(device, 0.6F), 153, 0);
    CHECK_NEAR(fill_new_canvas(device, 0.2F), 51, 0);
    CHECK(programs_made == 2 && programs_freed == 0);
    device->backend->close(device);
    CHECK(programs_freed == 2);
}

TEST(programs_past_the_budget_are_freed_and_a_shader_compiles_its_own_again)
{
    drw_device *device = drw_open(0, 0, "", NULL);
    REQUIRE(device, "there is no OpenGL device");
    filler lasting = filler_new(device);
    for (unsigned count = 1; count <= DRW_KEPT_PROGRAMS + 1; count++) {
        fill_pixel(lasting, (float)count / 255);
        CHECK(g_hash_table_size(device->programs) == count);
        drw_programs_trim(device);
    }
    CHECK(!device->programs);
    CHECK_NEAR(fill_pixel(lasting, 51.0F / 255), 51, 0);
    filler_free(lasting);
    device->backend->close(device);
}
