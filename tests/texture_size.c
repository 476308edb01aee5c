/* Large textures are decoded no finer than a frame can show, and no coarser. */
#include "imbuf/image_file.h"
#include "tests/support/lit.h"

enum { LARGE = 4096 };

/* Writes a square of upright stripes, black and white, each one pixel wide. */
static void write_stripes(const char *path, int side)
{
    need_program("oiiotool");
    RUN("oiiotool --pattern checker:width=1:height=%d:color1=0,0,0:color2=1,1,1 %dx%d 3 -d uint8 -o %s", side, side,
        side, path);
}

static const imbuf *read_halved(const char *path, int least_side, bool is_color)
{
    layered_image *read =
        image_file_read(path, &(image_read_options){.least_side = least_side, .is_color = is_color}, NULL);
    REQUIRE(keep_with(read, (GDestroyNotify)layered_free), "%s can't be read", path);
    return read->color;
}

TEST(an_image_of_any_format_is_halved_in_light_or_as_data)
{
    const char *const paths[] = {"a.png", "a.tif", "--compression jpeg:100 -o a.jpg"};
    const int half_of_white = 188; /* The sRGB code of 0.5. */
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        write_stripes(i < 2 ? paths[i] : text("b.png %s", paths[i]), 72);
        const char *path = i < 2 ? paths[i] : "a.jpg";
        const imbuf *color = read_halved(path, 17, true);
        CHECK(color->width == 18 && color->height == 18);
        CHECK_NEAR(((const uint8_t *)imbuf_row(color, 17))[sizeof(uint8_t[4]) * 17], half_of_white, 1);
        CHECK_NEAR(((const uint8_t *)read_halved(path, 17, false)->pixels)[0], 127.5, 1);
        CHECK(read_halved(path, 37, true)->width == 72);
    }
}

/* Seven pixels become three. The first has one white pixel, and a third of a black one, in 7 / 3. */
TEST(an_odd_side_is_halved_with_every_pixel_counting_equally)
{
    write_stripes("a.png", 7);
    const imbuf *halved = read_halved("a.png", 3, false);
    for (int y = 0; y < 3; y++)
        for (size_t x = 0; x < 3; x++)
            CHECK_NEAR(((const uint8_t *)imbuf_row(halved, y))[4 * x], 255 * 3 / 7.0, 0.5);
}

static const char *striped_card(void)
{
    write_stripes("stripes.png", LARGE);
    model *scene = model_new();
    QUAD(scene, "card", "ink", -1, -1, 1, 1, 0);
    model_add(scene, "images", "{'uri': 'stripes.png'}");
    model_add(scene, "textures", "{'source': 0}");
    model_set(scene, "materials/0/pbrMetallicRoughness/baseColorTexture", "{'index': 0}");
    model_set(scene, "materials/0/extensions", "{'KHR_materials_unlit': {}}");
    model_animate(scene, 0, "scale", "STEP", model_floats(scene, "SCALAR", 2, (float[]){0, 1 / 48.0F}),
                  model_floats(scene, "VEC3", 2, (float[]){1, 1, 1, 1024, 1024, 1}));
    return model_save(scene, "card.gltf");
}

static double contrast(image frame)
{
    return fabsf(pixel(frame, 23, 32)[0] - pixel(frame, 39, 32)[0]);
}

/* In frame 2 the card is so large that a stripe is 16 pixels wide. */
LIT_TEST(a_close_up_gets_all_of_a_large_texture_and_changes_no_other_frame)
{
    const char *path = striped_card();
    const char *keys = "world: {studio: false}\n";
    gesso_renderer *renderer = load(path, keys);
    image far = draw(renderer, 1);
    CHECK_NEAR(at(far, 0.3, 0)[0], 0.5, 0.005);
    CHECK(contrast(draw(renderer, 2)) > 0.85);
    CHECK_NEAR(difference(draw(renderer, 1), far), 0, 0);
    CHECK_NEAR(contrast(draw(load(path, text("%srender: {texture_size: 2048}", keys)), 2)), 0, 0.001);
}
