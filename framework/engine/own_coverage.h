/*
 * What an engine has drawn that the host's visibility knows nothing of, summed over a frame's rounds. It is merged into
 * the finished picture's depth and mattes, where it takes from the host's surfaces what it hides of them.
 */
#ifndef ENGINE_OWN_COVERAGE_H
#define ENGINE_OWN_COVERAGE_H

#include "drw/geometry.h"
#include "drw/tally.h"
#include "imbuf/layered.h"

#include <stdatomic.h>

typedef struct {
    rect area;             /* The canvas, in the frame. */
    unsigned matte_layers; /* A bit for each that is wanted. */
    size_t ranks;

    /* For each pixel. They are made when they are first needed, on any thread. */
    struct own_pixels *pixels;
    atomic_bool names_engine; /* A matte has the engine's own name. */
} own_coverage;

void own_coverage_clear(own_coverage *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(own_coverage, own_coverage_clear)

/* `ids` has one for each layer of mattes. `hidden` is a share of the pixel that the host's surfaces lose besides. The
 * weights are parts of the whole frame, and not of a round. */
void own_coverage_add(own_coverage *self, const gesso_coverage *added, float hidden,
                      const uint32_t ids[DRW_MATTE_LAYERS]);

void own_coverage_merge(const own_coverage *self, const char *engine_name, layered_image *picture);

#endif
