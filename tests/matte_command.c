/* `gesso matte`, on our files and other renderers'. */
#include "tests/support/pictures.h"

#include <string.h>

static void render_cards(void)
{
    model *scene = model_new();
    QUAD(scene, "left card", "oak", -1, -1, -0.01F, 1, 0);
    QUAD(scene, "right card", "tin", -0.01F, -1, 0.5F, 1, 0);
    BALL(scene, "мяч", "oak", 0.3F, 0.5F, 1, 0.3F);
    RUN("gesso render %s -e clay -s 'render={size: [64, 64], transparent: true, passes: [crypto_object, "
        "crypto_material]}' -s 'camera={position: [0, 0, 5], target: [0, 0, 0], orthographic: true, height: 2}' "
        "-o ours.exr",
        model_save(scene, "cards.glb"));
}

static image extracted(const char *arguments)
{
    RUN("gesso matte %s -o matte.exr", arguments);
    return oiio("matte.exr --ch R=A,G=A,B=A,A");
}

TEST(names_wildcards_and_pixels_pick_the_same_mattes)
{
    render_cards();
    CHECK(strcmp(RUN("gesso matte ours.exr --layer CryptoMaterial --list"), "oak\ntin\n") == 0);
    CHECK_NEAR(area(extracted("ours.exr мяч")), G_PI * 0.09, 0.003);
    CHECK_NEAR(difference(extracted("ours.exr '*card'"), extracted("ours.exr 'left card' --pixel 40,60")), 0, 0);
    CHECK_NEAR(difference(extracted("ours.exr oak"), extracted("ours.exr 'l?ft*' мяч")), 0, 1e-6);
    CHECK_HAS(RUN("gesso matte ours.exr --list --pixel 41,16"), "мяч");

    RUN("gesso matte ours.exr tin -o grey.png && gesso matte ours.exr --preview -o colours.png");
    CHECK_NEAR(pixel(oiio("grey.png"), 31, 60)[0], pixel(extracted("ours.exr tin"), 31, 60)[0], CODE);
    RUN("gesso matte ours.exr tin -o grey.exr");
    for (int i = 0; i < 2; i++) {
        write_text("graph.yaml",
                   text("nodes: {a: {type: read, file: ours.exr}, m: {type: read, file: grey.%s},\n"
                        "dark: {type: grade, input: a, mask: m, gain: [0, 0, 0]}, out: {type: write, input: dark}}",
                        i ? "png" : "exr"));
        RUN("gesso comp graph.yaml -o masked.exr");
        CHECK_NEAR(pixel(stored("masked.exr"), 31, 60)[0],
                   pixel(stored("ours.exr"), 31, 60)[0] * (1 - pixel(oiio("grey.png"), 31, 60)[0]), CODE);
    }
    image colours = oiio("colours.png");
    const float *left = pixel(colours, 8, 60), *right = pixel(colours, 40, 60);
    CHECK(fabsf(left[0] - right[0]) + fabsf(left[1] - right[1]) + fabsf(left[2] - right[2]) > 0.1F);
}

TEST(what_is_not_there_is_named)
{
    render_cards();
    CHECK_FAILS(1, "rihgt card", "gesso matte ours.exr 'rihgt card' -o out.exr");
    CHECK_FAILS(1, "CryptoAsset", "gesso matte ours.exr --layer CryptoAsset --list");
    CHECK_FAILS(1, "shows nothing", "gesso matte ours.exr --pixel 63,63 -o out.exr");
    CHECK_FAILS(1, "no pixel", "gesso matte ours.exr --pixel 64,0 -o out.exr");
    CHECK_FAILS(1, "Cryptomatte", "gesso matte %s --list", write_row("plain.exr", 1, (const float[][4]){{0}}));
    CHECK_FAILS(2, "--list", "gesso matte ours.exr oak");
    CHECK(!exists("out.exr"));
}

TEST(all_names_of_other_renderers_add_up_to_their_coverage_channels)
{
    const char *const files[] = {"cornellBox_CryptoWildcard.0001", "multichannel", "sidecar_manifest", "special_chars"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *path = data_path(text("cryptomatte/%s.exr", files[i]));
        json_t *layer = json_at(parse_json(RUN("gesso matte '%s' --list --json", path)), "0");
        const char *name = json_string_value(json_at(layer, "name"));
        CHECK(json_array_size(json_at(layer, "mattes")) > 0);
        image ours = extracted(text("'%s' --layer '%s' '*'", path, name));
        const char *const *parts =
            i < 2 ? (const char *[]){"R", "G", "B", "A"} : (const char *[]){"red", "green", "blue", "alpha"};
        for (int n = 0; n < 3; n++) {
            const char *at = text("%s0%d", name, n);
            image pairs = oiio(text("'%s' --ch R=%s.%s,G=%s.%s,B=%s.%s,A=%s.%s", path, at, parts[0], at, parts[1], at,
                                    parts[2], at, parts[3]));
            for (int p = 0; p < ours.width * ours.height; p++)
                for (int c = 0; c < 4; c += 2) /* The background has the id 0. */
                    ours.pixels[p][3] -= pairs.pixels[p][c] != 0 ? pairs.pixels[p][c + 1] : 0;
        }
        CHECK_NEAR(area(ours), 0, 1e-4);
    }
}

static void run_blender(const char *arguments)
{
    need_program("blender");
    RUN("blender -b --factory-startup --python-exit-code 1 -P '%s' -- %s", source_path("tests/blender_mattes.py"),
        arguments);
}

TEST(blenders_node_and_ours_agree_on_both_programs_files)
{
    render_cards();
    run_blender("ours.exr CryptoObject мяч");
    image ball = oiio("from_ours.exr --ch R,G=R,B=R,A=R"), cube = oiio("from_theirs.exr --ch R,G=R,B=R,A=R");
    CHECK(area(ball) > 0.2 && area(cube) > 0.2);
    CHECK_NEAR(difference(extracted("ours.exr мяч"), ball), 0, 1e-6);
    CHECK_NEAR(difference(extracted("theirs.exr Cube"), cube), 0, 1e-6);
    CHECK_NEAR(difference(extracted("theirs.exr --layer CryptoObject Cube"), cube), 0, 1e-6);
}

TEST(a_matte_whose_ids_were_compressed_with_loss_is_refused)
{
    need_program("oiiotool");
    render_cards();
    for (const char *const *name = (const char *[]){"pxr24", "dwaa", NULL}; *name; name++) {
        RUN("oiiotool ours.exr --compression %s -o lossy.exr", *name);
        CHECK_FAILS(1, "lossy compression has destroyed the ids", "gesso matte lossy.exr oak -o matte.exr");
    }
}
