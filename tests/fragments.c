/* The table in <gesso/fragments.h>, and the filtering of images at the hits that it gives. */
#include "tests/support/engine.h"
#include "tests/support/lit.h"
#include "tests/support/pictures.h"

#include <gesso/fragments.h>

static const gesso_fragments *fragments;

static const char *find_tables(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    fragments = host->table(host, GESSO_FRAGMENTS, GESSO_FRAGMENTS_VERSION);
    return NULL;
}

/* The near card's edge runs through the middle of column 32. The far card fills the upper half. */
static void check_two_cards(gesso_frame *frame)
{
    gesso_fragment found[2 * GESSO_MAX_FRAGMENTS];
    CHECK(fragments->fetch(frame));
    CHECK(fragments->list(frame, (const uint32_t[][2]){{50, 50}, {SIDE, 10}}, 2, found) == 0);
    CHECK_NEAR(fragments->depth(frame, 50, 50), 1e10, 1e4);
    CHECK_NEAR(fragments->depth(frame, 10, 10), 4, 1e-3);
    CHECK_NEAR(fragments->depth(frame, 50, 10), 5, 1e-3);

    CHECK(fragments->list(frame, (const uint32_t[][2]){{10, 20}, {32, 10}}, 2, found) == 3);
    CHECK(found[0].hit.instance == 0 && found[0].x == 10 && found[0].y == 20);
    CHECK_NEAR(found[0].weight, 1, 0);
    CHECK_RGB(found[0].hit.direction, 0, 0, -1, 1e-6);
    CHECK_NEAR(found[0].hit.width, 2.0 / SIDE, 1e-6);

    CHECK(found[1].hit.instance != found[2].hit.instance && found[2].x == 32);
    CHECK_NEAR(found[1].weight, 0.5, 0.07);
    CHECK_NEAR(found[1].weight + found[2].weight, 1, 1e-3);
}

TEST(a_pixels_fragments_are_its_surfaces_with_their_shares)
{
    model *scene = model_new();
    QUAD(scene, "near", NULL, -2, -2, 1.0F / SIDE, 2, 1);
    QUAD(scene, "far", NULL, -2, 0, 2, 2, 0);
    const char *engine = puppet(
        (gesso_engine){.flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_FRAGMENTS, .create = find_tables}, check_two_cards);
    render(scene, engine);
    render(scene, text("%sdevice: {visibility: device}", engine));
}

/* The image is a black and a white texel, and `repeats` of them lie across the card. */
static image stripes(double repeats)
{
    write_row("stripes.exr", 2, (const float[][4]){{0, 0, 0, 1}, {1, 1, 1, 1}});
    model *scene = model_new();
    QUAD(scene, "card", "paper", -1, -1, 1, 1, 0);
    return render(scene, text(EEVEE "render: {samples: 1}\nworld: {studio: false}\nmaterials: {paper: {graph: g}}\n"
                                    "graphs: {g: {out: {type: emission, color: it}, it: {type: image, uv: many, "
                                    "file: stripes.exr}, many: {type: uv_transform, scale: %g}}}",
                              repeats));
}

TEST(an_image_is_sharp_when_near_and_its_mean_when_far)
{
    image near = stripes(1);
    CHECK_NEAR(at(near, -0.5, 0)[0], 0, 0.02);
    CHECK_NEAR(at(near, 0.5, 0)[0], 1, 0.02);
    image far = stripes(201);
    for (int column = 1; column < SIDE; column += 5)
        CHECK_NEAR(pixel(far, column, 32)[0], 0.5, 0.01);
}

TEST(a_glsl_node_colours_what_the_camera_sees_in_eevee)
{
    image frame =
        render(grey_wall(), EEVEE "world: {color: [1, 1, 1]}\nmaterials: {'*': {graph: g}}\n"
                                  "graphs: {g: {out: {type: principled, specular: 0, base_color: it},\n"
                                  "it: {type: glsl, code: 'return vec4(step(0.0, s.local.x), 0.25, 0, 1);'}}}");
    CHECK_RGB(at(frame, -0.5, 0), 0, 0.25, 0, 0.003);
    CHECK_RGB(at(frame, 0.5, 0), 1, 0.25, 0, 0.003);
}
