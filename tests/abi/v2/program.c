/* A program as its author built it for version 2. It builds a card, and draws it with layered.c in the background. */
#include <gesso/builder.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 64 };

static bool add_card(gesso_context *context, gesso_renderer *renderer)
{
    gesso_builder *builder = gesso_builder_new(context);
    uint32_t paint = gesso_builder_material(
        builder,
        &(gesso_material_desc){"paint", (gesso_surface_input[]){{"base_color", {0.5, 0.25, 0}}, {0}}, .unlit = true});
    uint32_t card = gesso_builder_geometry(
        builder, &(gesso_geometry_desc){.kind = GESSO_TRIANGLES,
                                        .material = paint,
                                        .vertex_count = 3,
                                        .positions = (float[]){-3, -2, 0, 3, -2, 0, 0, 9, 0},
                                        .elements = (uint32_t[]){0, 1, 2},
                                        .element_count = 1,
                                        .attributes = (gesso_attribute[]){{"heat", 1, (float[]){7, 8, 9}}, {0}}});
    const gesso_light_desc sun = {GESSO_DIRECTIONAL, {1, 1, 1}, 3};
    bool fine = gesso_builder_object(builder, &(gesso_object_desc){"card", .geometries = &card, .geometry_count = 1}) &&
                gesso_builder_object(builder, &(gesso_object_desc){"sun", .light = &sun}) &&
                gesso_renderer_add(renderer, &(gesso_part_desc){"part", .builder = builder});
    gesso_builder_free(builder);
    return fine;
}

static bool measure(gesso_renderer *renderer)
{
    static float colors[SIDE][SIDE][4], depths[SIDE][SIDE];
    gesso_picture *picture = gesso_renderer_start(renderer, 1) ? gesso_renderer_finish(renderer) : NULL;
    bool fine =
        picture && gesso_picture_read(picture, "color", **colors) && gesso_picture_read(picture, "depth", *depths);
    printf("card: %.2f %.2f %.2f at %.2f\n", colors[48][16][0], colors[48][16][1], colors[48][16][2], depths[48][16]);
    printf("own: %.2f at %.2f\n", colors[24][40][0], depths[24][40]);
    gesso_picture_free(picture);
    return fine;
}

int main(void)
{
    gesso_context *context = gesso_context_new(&(gesso_context_desc){.abi_version = GESSO_ABI_VERSION});
    gesso_profile *profile = gesso_profile_new(context, NULL);
    bool fine =
        profile && gesso_profile_set(profile, "engine", "layered") &&
        gesso_profile_set(profile, "render", "{size: [64, 64], samples: 2, passes: [depth]}") &&
        gesso_profile_set(profile, "world.studio", "false") &&
        gesso_profile_set(profile, "camera",
                          "{position: [0, 0, 5], target: [0, 0, 0], orthographic: true, height: 2, clip: [1, 9]}");
    gesso_renderer *renderer = fine ? gesso_renderer_new(profile) : NULL;
    fine = renderer && gesso_renderer_load(renderer, NULL) && add_card(context, renderer) && measure(renderer);
    if (!fine)
        fprintf(stderr, "%s\n", gesso_last_error(context));
    gesso_renderer_free(renderer);
    gesso_profile_free(profile);
    gesso_context_free(context);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
