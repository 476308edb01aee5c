/* Times a million splats in the engine and in the plain rasteriser. `make bench-splats` runs it. */
#include "tests/support/plain_splats.h"

#include <gesso/gesso.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { COUNT = 1000000, WIDTH = 960, HEIGHT = 540, FRAMES = 5, SEED = 1 };

static const plain_camera camera = {WIDTH, HEIGHT, {0, 1, 1.7}, 40};
static const char settings[] = "{position: [0, 1, 1.7], target: [0, 0, 0], fov: 40, turntable: 4}";

static double seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

/* Row by row, so that the process's peak of memory is the engine's. */
static bool write_file(const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    splats_write_header(file, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        fwrite((stored_splat[]){splats_make(random, COUNT)}, sizeof(stored_splat), 1, file);
    return fclose(file) == 0;
}

/* The last frame is back where the first was. */
static bool time_engine(gesso_context *context, const char *path, float *pixels)
{
    double start = seconds();
    gesso_profile *profile = gesso_profile_new(context, NULL);
    bool fine = profile && gesso_profile_set(profile, "engine", "splats") &&
                gesso_profile_set(profile, "render", "{size: [960, 540], transparent: true}") &&
                gesso_profile_set(profile, "camera", settings);
    gesso_renderer *renderer = fine ? gesso_renderer_new(profile) : NULL;
    fine = renderer && gesso_renderer_load(renderer, path);
    for (int frame = 1; fine && frame <= FRAMES; frame++) {
        gesso_picture *picture = gesso_renderer_draw(renderer, frame);
        fine = picture && gesso_picture_read(picture, "color", pixels);
        gesso_picture_free(picture);
        if (frame == 1) {
            printf("splats: %.2f s to load and draw the first frame\n", seconds() - start);
            start = seconds();
        }
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("splats: %.2f s for each next view, in %ld MiB\n", (seconds() - start) / (FRAMES - 1),
           usage.ru_maxrss / 1024);
    gesso_renderer_free(renderer);
    gesso_profile_free(profile);
    return fine;
}

static void time_plain_rasteriser(const float *pixels)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree stored_splat *splats = g_new(stored_splat, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        splats[i] = splats_make(random, COUNT);
    double start = seconds();
    g_autofree plain_pixel *plain = splats_rasterise(splats, COUNT, &camera);
    double taken = seconds() - start, error = 0;
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++)
        error += fabs(pixels[i] - plain[i / 4].color[i % 4]) / (4 * WIDTH * HEIGHT);
    printf("plain rasteriser: %.2f s a view; the pictures' mean difference is %.5f\n", taken, error);
}

int main(int argc, char **argv)
{
    if (argc != 2 || !write_file(argv[1])) {
        fputs("Give the path of a PLY file to write.\n", stderr);
        return EXIT_FAILURE;
    }
    g_autofree float *pixels = g_new(float, (size_t)4 * WIDTH * HEIGHT);
    gesso_context *context = gesso_context_new(&(gesso_context_desc){.abi_version = GESSO_ABI_VERSION});
    bool fine = time_engine(context, argv[1], pixels);
    if (fine)
        time_plain_rasteriser(pixels);
    else
        fprintf(stderr, "%s\n", gesso_last_error(context));
    gesso_context_free(context);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
