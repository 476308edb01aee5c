/* The one function that draws a frame, for files and for the viewport alike. */
#ifndef RENDER_FRAME_H
#define RENDER_FRAME_H

#include "framework/render/loading.h"

/* All but the number is optional. */
typedef struct {
    int32_t number;
    const profile_keys *keys; /* In place of the profile's, for the size, the samples and the camera. */
    trace *trace;
    GHashTable *places_before; /* The assembly's `places` in the frame before, for the motion pass. */

    bool in_viewport;
    const pass_set
        *passes; /* In a viewport, and for a base: any of the settings' `ready_passes`, and of the engine's own. */

    const atomic_bool *cancelled; /* Once it is set, the picture is left unfinished. */

    /* Takes a picture so far. From a realtime engine it has only the colour, and a viewport gets none. */
    void (*show)(void *user, layered_image *picture, uint32_t samples);
    void *user;
} frame_request;

/* The image has a layer for each pass, of that name. Except in a viewport, it has the overlays too. */
layered_image *frame_draw(renderer *self, const frame_request *request, GError **error);

/*
 * The overlays of the latest frame, whose picture has the passes that they need. `selection` has the objects' matte
 * ids, or is NULL for those that the profile selects.
 */
imbuf *frame_draw_overlays(renderer *self, const layered_image *picture, uint32_t overlays, GHashTable *selection,
                           double scale, GError **error);

#endif
