#include "tests/support/view.h"

#include "drw/tally.h"

#include <string.h>

static GString *warnings; /* While warnings_of runs. */

static void note_warning(void *user G_GNUC_UNUSED, const char *message)
{
    if (warnings)
        g_string_append_printf(warnings, "%s\n", message);
}

gesso_context *test_context(void)
{
    gesso_context_desc desc = {
        .abi_version = GESSO_ABI_VERSION, .home = build_path(".libs/" GESSO_HOME_NAME), .warning = note_warning};
    return keep_with(gesso_context_new(&desc), (GDestroyNotify)gesso_context_free);
}

static gesso_context *last_context;

const char *last_error(void)
{
    return gesso_last_error(last_context);
}

static const char *default_engine = "clay";

static void set_default_engine(void *name)
{
    default_engine = name;
}

void default_to_engine(const char *name)
{
    keep_with((void *)default_engine, set_default_engine);
    default_engine = name;
}

const char *const *each_backend(void)
{
    static const char *const lines[] = {"device: {backend: vulkan}\n", "device: {backend: gles}\n",
                                        "device: {backend: gl}\n", NULL};
    return exists(build_path("drw/vulkan/.libs/vulkan.so")) ? lines : lines + 1;
}

static gesso_renderer *try_to_load(const char *scene, const char *profile)
{
    write_text("profiles/base.yaml",
               text("engine: %s\nrender: {size: [64, 64], transparent: true, passes: [depth]}\n"
                    "camera: {position: [0, 0, 5], target: [0, 0, 0], orthographic: true, height: 2}",
                    default_engine));
    write_text("test.profile", text("extends: profiles/base.yaml\n%s", profile));
    last_context = test_context();
    gesso_profile *stacked = gesso_profile_new(last_context, "test.profile");
    gesso_renderer *renderer = stacked ? gesso_renderer_new(stacked) : NULL;
    gesso_profile_free(stacked);
    keep_with(renderer, (GDestroyNotify)gesso_renderer_free);
    return renderer && gesso_renderer_load(renderer, scene) ? renderer : NULL;
}

gesso_renderer *load(const char *scene, const char *profile)
{
    gesso_renderer *renderer = try_to_load(scene, profile);
    REQUIRE(renderer, "%s", last_error());
    return renderer;
}

image pass(image frame, const char *name)
{
    size_t count = (size_t)frame.width * (size_t)frame.height;
    float *packed = keep(g_new(float, 4 * count));
    uint32_t channels = gesso_picture_read(frame.source, name, packed);
    REQUIRE(channels, "there is no pass %s", name);
    frame.pixels = keep(g_malloc0_n(count, sizeof *frame.pixels));
    for (size_t i = 0; i < count; i++)
        memcpy(frame.pixels[i], packed + i * channels, channels * sizeof *packed);
    return frame;
}

image draw(gesso_renderer *renderer, int frame)
{
    gesso_picture *picture = keep_with(gesso_renderer_draw(renderer, frame), (GDestroyNotify)gesso_picture_free);
    REQUIRE(picture, "%s", last_error());
    int32_t region[4];
    gesso_picture_region(picture, region);
    return pass((image){region[0], region[1], region[2], region[3], NULL, picture}, "color");
}

const char *warnings_of(const char *scene, const char *profile)
{
    warnings = g_string_new(NULL);
    draw(load(scene, profile), 1);
    return keep(g_string_free(g_steal_pointer(&warnings), false));
}

image render(const model *scene, const char *profile)
{
    return draw(load(model_save(scene, "scene.glb"), profile), 1);
}

const char *failure(const char *scene, const char *profile)
{
    gesso_renderer *renderer = try_to_load(scene, profile);
    gesso_picture_free(renderer ? gesso_renderer_draw(renderer, 1) : NULL);
    return last_error();
}

const char *use_engine(const gesso_engine *engine)
{
    write_text("puppet.yaml", text("{name: puppet, abi: 1, library: '%s', options: {descriptor: '%p'}}",
                                   build_path("tests/support/.libs/puppet.so"), (const void *)engine));
    return "engine: puppet\n";
}

const float *pixel(image frame, int column, int row)
{
    return frame.pixels[row * frame.width + column];
}

const float *at(image frame, double x, double y)
{
    return pixel(frame, (int)((x + 1) / 2 * frame.width), (int)((1 - y) / 2 * frame.height));
}

double area(image frame)
{
    double sum = 0;
    for (int i = 0; i < frame.width * frame.height; i++)
        sum += frame.pixels[i][3];
    return 4 * sum / (frame.width * frame.height);
}

double center(image frame, int axis)
{
    double sum = 0;
    for (int row = 0; row < frame.height; row++)
        for (int column = 0; column < frame.width; column++)
            sum += pixel(frame, column, row)[3] *
                   (axis ? 1 - (2.0 * row + 1) / frame.height : (2.0 * column + 1) / frame.width - 1);
    return 4 * sum / (frame.width * frame.height) / area(frame);
}

static double pixel_difference(const float *a, const float *b)
{
    double most = 0;
    for (int c = 0; c < 4; c++)
        most = isnan(a[c] - b[c]) ? INFINITY : fmax(most, fabsf(a[c] - b[c]));
    return most;
}

double difference_between(image a, image b, double left, double right)
{
    REQUIRE(a.width == b.width && a.height == b.height, "the sizes differ");
    double most = 0;
    for (int row = 0; row < a.height; row++)
        for (int column = (int)((left + 1) / 2 * a.width); column < (int)((right + 1) / 2 * a.width); column++)
            most = fmax(most, pixel_difference(pixel(a, column, row), pixel(b, column, row)));
    return most;
}

double difference(image a, image b)
{
    return difference_between(a, b, -1, 1);
}

double mean_difference(image a, image b)
{
    double sum = 0;
    for (int i = 0; i < a.width * a.height; i++)
        sum += pixel_difference(a.pixels[i], b.pixels[i]);
    return sum / (a.width * a.height);
}

image matte(image frame, const char *layer, const char *name)
{
    size_t count = (size_t)frame.width * (size_t)frame.height, floats = gesso_picture_read(frame.source, layer, NULL);
    drw_rank *rank = keep(g_new(float, count *floats));
    REQUIRE(gesso_picture_read(frame.source, layer, (float *)rank), "there is no pass %s", layer);
    frame.pixels = keep(g_malloc0_n(count, sizeof *frame.pixels));
    bool ordered = true;
    for (size_t i = 0; i < count; i++) {
        for (size_t n = 0; n < floats / 2; n++, rank++) {
            ordered &= n == 0 || rank->coverage <= rank[-1].coverage;
            for (int c = 0; c < 4 && (!name || rank->id == gesso_matte_id(name)); c++)
                frame.pixels[i][c] += rank->coverage;
        }
    }
    CHECK(ordered);
    return frame;
}
