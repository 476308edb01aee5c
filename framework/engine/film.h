/* What an engine that delivers pixels itself has given for one frame. */
#ifndef ENGINE_FILM_H
#define ENGINE_FILM_H

#include "drw/points.h"
#include "drw/tally.h"
#include "framework/plugin/plugin.h"
#include "framework/prepare/prepared.h"
#include "imbuf/imbuf.h"

typedef struct {
    int width, height;
    float *weights, (*colors)[4];
    float (*passes[MAX_ENGINE_PASSES])[4]; /* NULL if it is not wanted, like the mattes and the hits. */
    drw_rank *mattes[DRW_MATTE_LAYERS];
    size_t capacity; /* Of a pixel's list there. */
    float *depths;
    gesso_hit *hits; /* Their instances count from 1. */
} film;

/* `passes` are those that are wanted, which may be the plugin's own. */
film *film_new(int width, int height, const plugin *source, const pass_set *passes, int ranks, GError **error);
void film_free(film *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(film, film_free)

/* Fills an image of halves or floats with the means of a region of `colors`, or of one of `passes`. */
void film_develop(const film *self, const float (*sums)[4], rect region, imbuf *image);

void film_read_depths(const film *self, rect region, float *depths);

/* What drw_find_points gives for a canvas. */
bool film_find_points(const film *self, const prepared_scene *prepared, const drw_shot *shot, rect region,
                      drw_points *points, GError **error);

#endif
