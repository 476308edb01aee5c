/* Anisotropy, iridescence, dispersion and diffuse transmission, from a file or a profile to the picture. */
#include "tests/support/lit.h"

#define SMALL(samples) "render: {size: [16, 16], transparent_glass: false, samples: " #samples "}\n"
#define DARK "world: {color: [0, 0, 0]}\n"
#define WHITE_SKY "world: {color: [1, 1, 1]}\n"
#define SUN(direction) "lights: {add: {sun: {type: directional, intensity: 3.141593, direction: " direction "}}}\n"

LIT_TEST(a_leaf_passes_on_its_part_of_the_light_in_its_own_colour)
{
    model *scene = grey_wall();
    model_set(scene, "materials/0/extensions/KHR_materials_diffuse_transmission",
              "{'diffuseTransmissionFactor': 0.25, 'diffuseTransmissionColorFactor': [0.2, 1, 0]}");
    CHECK_RGB(at(render(scene, SMALL(4) DARK SUN("[0, 0, 1]")), 0, 0), 0.05, 0.25, 0, 1e-3);
    CHECK_RGB(at(render(scene, SMALL(4) DARK SUN("[0, 0, -1]")), 0, 0), 0.375, 0.375, 0.375, 1e-3);
    CHECK_NEAR(mean(render(scene, SMALL(64) WHITE_SKY), 1), 0.375 + 0.25, 0.005);

    const char *edited = SMALL(4) DARK SUN("[0, 0, 1]") "materials: {'*': {diffuse_transmission: 0.5}}";
    CHECK_RGB(at(render(scene, edited), 0, 0), 0.1, 0.5, 0, 1e-3);
}

LIT_TEST(white_surfaces_with_extras_vanish_in_a_furnace)
{
    const char *const surfaces[] = {"metallic: 1, roughness: 0.2, anisotropy: 0.8, anisotropy_direction: [0, 1, 0]",
                                    "metallic: 1, iridescence: 1", "diffuse_transmission: 0.5",
                                    "transmission: 1, thickness: 1, roughness: 0, dispersion: 5"};
    model *scene = model_new();
    BALL(scene, "ball", "any", 0, 0, 0, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(surfaces); i++) {
        image frame =
            render(scene, text(SMALL(256) WHITE_SKY "%s", all_surfaces(text("base_color: 1, %s", surfaces[i]))));
        for (int c = 0; c < 3; c++)
            CHECK_THAT(fabs(mean(frame, c) / mean(frame, 3) - 1) < 0.012, "%s: %g", surfaces[i],
                       mean(frame, c) / mean(frame, 3));
    }
}

/* Pictures of one pixel: (1, 1, 1) and (0, 0.2, 0). */
#define WHITE_PNG "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC"
#define DARK_GREEN_PNG "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgMGYAAABqADTUG9ygAAAAAElFTkSuQmCC"

/* Makes one of those the model's first texture. */
static void add_texel(model *scene, const char *base64_png)
{
    model_add(scene, "images", text("{'uri': 'data:image/png;base64,%s'}", base64_png));
    model_add(scene, "textures", "{'source': 0}");
}

/* A metal wall whose tangent is +x and whose bitangent is +y. */
static model *brushed_wall(const char *anisotropy)
{
    model *scene = grey_wall();
    model_set(scene, "materials/0/pbrMetallicRoughness", "{'roughnessFactor': 0.2}");
    model_set(scene, "materials/0/extensions/KHR_materials_anisotropy", anisotropy);
    return scene;
}

/* Whether the highlight is stretched up and to the right, far more than up and to the left. */
static bool rises_to_the_right(model *scene, const char *profile)
{
    double along = mean(render(scene, text(SMALL(1) DARK SUN("[-1, -1, -2]") "%s", profile)), 0);
    double across = mean(render(scene, text(SMALL(1) DARK SUN("[1, -1, -2]") "%s", profile)), 0);
    return along > 20 * across;
}

LIT_TEST(anisotropy_turns_from_the_tangent_towards_the_bitangent)
{
    model *scene = brushed_wall("{'anisotropyStrength': 0.8, 'anisotropyRotation': 0.7854}");
    CHECK(rises_to_the_right(scene, ""));
    CHECK(!rises_to_the_right(scene, "materials: {'*': {anisotropy_rotation: 135}}"));
    CHECK(
        rises_to_the_right(scene, all_surfaces("metallic: 1, roughness: 0.2, anisotropy: 1, anisotropy_rotation: 45")));

    scene = brushed_wall("{'anisotropyStrength': 0.8, 'anisotropyTexture': {'index': 0}}");
    add_texel(scene, WHITE_PNG); /* White is the direction (1, 1). */
    CHECK(rises_to_the_right(scene, ""));
}

/* A quarter wave of an index of 2, on glass, reflects ((2² - 1.5) / (2² + 1.5))² of green light. */
LIT_TEST(a_films_thickness_lies_between_its_limits_as_its_image_says)
{
    model *scene = grey_wall();
    add_texel(scene, DARK_GREEN_PNG);
    model_set(scene, "materials/0/pbrMetallicRoughness",
              "{'baseColorFactor': [0, 0, 0, 1], 'metallicFactor': 0, 'roughnessFactor': 0}");
    model_set(scene, "materials/0/extensions",
              "{'KHR_materials_iridescence': {'iridescenceFactor': 1, 'iridescenceIor': 2,"
              "'iridescenceThicknessMinimum': 50, 'iridescenceThicknessMaximum': 143.75,"
              "'iridescenceThicknessTexture': {'index': 0}}}");
    CHECK_NEAR(mean(render(scene, SMALL(16) WHITE_SKY), 1), pow(2.5 / 5.5, 2), 0.005);
}

LIT_TEST(each_channel_is_refracted_as_by_glass_of_its_own_index)
{
    model *scene = model_new();
    BALL(scene, "ball", "any", 0, 0, 0, 1);
    const char *start = text("render: {transparent_glass: false, samples: 256}\n%s}\n", write_sky());
    const char *glass = "base_color: 1, transmission: 1, thickness: 1, roughness: 0";
    image dispersed = render(scene, text("%s%s", start, all_surfaces(text("%s, dispersion: 40", glass))));

    /* By the formula of KHR_materials_dispersion, for red light of 656.3 nm. The sky's red grows along x. */
    double red_ior = 1.5 + 0.5 * 40 / 20 * (523655 / pow(656.3, 2) - 1.5168);
    image red = render(scene, text("%s%s", start, all_surfaces(text("%s, ior: %g", glass, red_ior))));
    image green = render(scene, text("%s%s", start, all_surfaces(glass)));
    CHECK_NEAR(at(dispersed, 0.7, 0)[0], at(red, 0.7, 0)[0], 0.05);
    CHECK(fabsf(at(dispersed, 0.7, 0)[0] - at(green, 0.7, 0)[0]) > 0.15);
    CHECK_NEAR(at(dispersed, 0, 0.7)[1], at(green, 0, 0.7)[1], 0.05);
}
