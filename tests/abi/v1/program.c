/* A program as its author built it for version 1. It renders card.glb into memory and to a file, and reads that. */
#include <gesso/gesso.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 64 * 64 };

static bool measure(gesso_renderer *renderer)
{
    static float matte[PIXELS];
    double place[12];
    if (!gesso_renderer_load(renderer, "card.glb") || !gesso_renderer_locate(renderer, "card", 1, place))
        return false;
    place[3] += 1;
    gesso_picture *picture = gesso_renderer_place(renderer, "card", place) ? gesso_renderer_draw(renderer, 1) : NULL;
    bool fine =
        picture && gesso_picture_matte(picture, "crypto_object", (uint32_t[]){gesso_matte_id("card")}, 1, matte);
    double covered = 0;
    for (int i = 0; i < PIXELS; i++)
        covered += matte[i];
    printf("covers %.0f\n", covered);
    gesso_picture_free(picture);
    return fine;
}

static void tell_progress(void *user, size_t done, size_t total)
{
    printf("%s: %zu of %zu\n", (const char *)user, done, total);
}

static void tell_outcome(void *user, const gesso_outcome *outcome)
{
    printf("%s: frame %d of %s is %s\n", (const char *)user, *outcome->frame, outcome->input, outcome->output);
}

int main(void)
{
    gesso_context *context =
        gesso_context_new(&(gesso_context_desc){GESSO_ABI_VERSION, .progress = tell_progress, .user = "context"});
    gesso_profile *profile = context ? gesso_profile_new(context, NULL) : NULL;
    bool fine = profile && gesso_profile_set(profile, "engine", "clay") &&
                gesso_profile_set(profile, "render", "{size: [64, 64], samples: 1, passes: [crypto_object]}");
    gesso_renderer *renderer = fine ? gesso_renderer_new(profile) : NULL;
    gesso_job job = {(const char *[]){"card.glb", NULL}, "7", (const char *[]){"card.#.exr", NULL},
                     .outcome = tell_outcome, .user = "job"};
    char *picked =
        renderer && measure(renderer) && gesso_render(profile, &job)
            ? gesso_mattes_json(context, "card.7.exr",
                                &(gesso_matte_desc){.pixels = (const int32_t[][2]){{32, 32}}, .pixel_count = 1})
            : NULL;
    int status = picked ? EXIT_SUCCESS : EXIT_FAILURE;
    puts(picked ? picked : context ? gesso_last_error(context) : "version 1 is refused");
    gesso_free(picked);
    gesso_renderer_free(renderer);
    gesso_profile_free(profile);
    gesso_context_free(context);
    return status;
}
