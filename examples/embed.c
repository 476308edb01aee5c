/*
 * Renders a scene into memory, and prints how much of the picture an object covers and how near it comes.
 *
 *     cc embed.c $(pkg-config --cflags --libs gesso) -o embed && ./embed still_life.glb knot
 */
#include <gesso/gesso.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 320 * 200 };

static void measure(const gesso_picture *picture, const char *object)
{
    static float depth[PIXELS], matte[PIXELS];
    gesso_picture_read(picture, "depth", depth);
    gesso_picture_matte(picture, "crypto_object", (uint32_t[]){gesso_matte_id(object)}, 1, matte);
    double covered = 0;
    double nearest = 1e10;
    for (int i = 0; i < PIXELS; i++) {
        covered += matte[i];
        if (matte[i] > 0.5F && depth[i] < nearest)
            nearest = depth[i];
    }
    printf("%s covers %.1f %%, from %.2f m\n", object, 100 * covered / PIXELS, nearest);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: embed SCENE OBJECT\n", stderr);
        return EXIT_FAILURE;
    }
    gesso_context *context = gesso_context_new(&(gesso_context_desc){.abi_version = GESSO_ABI_VERSION});
    if (!context) {
        fputs("libgesso is too old\n", stderr);
        return EXIT_FAILURE;
    }

    /* Each step is skipped once one has failed. The context keeps the reason, and freeing NULL does nothing. */
    gesso_profile *profile = gesso_profile_new(context, NULL);
    bool configured = profile && gesso_profile_set(profile, "engine", "clay") &&
                      gesso_profile_set(profile, "render", "{size: [320, 200], passes: [depth, crypto_object]}");
    gesso_renderer *renderer = configured ? gesso_renderer_new(profile) : NULL;
    bool loaded = renderer && gesso_renderer_load(renderer, argv[1]);
    gesso_picture *picture = loaded ? gesso_renderer_draw(renderer, 1) : NULL;
    int status = picture ? EXIT_SUCCESS : EXIT_FAILURE;
    if (picture)
        measure(picture, argv[2]);
    else
        fprintf(stderr, "%s\n", gesso_last_error(context));

    gesso_picture_free(picture);
    gesso_renderer_free(renderer);
    gesso_profile_free(profile);
    gesso_context_free(context);
    return status;
}
