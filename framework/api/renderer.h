/* What the public renderer is: for the files that implement its calls, and for the jobs that use one. */
#ifndef API_RENDERER_H
#define API_RENDERER_H

#include "framework/api/profile.h"
#include "framework/render/frame.h"

/* A frame that is being drawn on a thread of its own. */
typedef struct {
    GThread *thread; /* NULL unless one was started. */
    frame_request request;
    profile_keys keys;
    atomic_bool cancelled;
    trace trace;

    GMutex lock; /* Guards the rest. */
    GCond ended;
    bool has_ended;
    layered_image *so_far, *result;
    uint32_t samples;
    GError *error;
} background_frame;

/* An assembly's `places` as they were when a frame was drawn. */
typedef struct {
    GHashTable *places; /* NULL if there is no such frame. */
    int32_t frame;
} drawn_places;

struct gesso_renderer {
    gesso_context *context;
    renderer *renderer;
    GHashTable *warned; /* What it has warned of since the scene was loaded. */

    /* A job's renderer has none of the rest. */
    gesso_profile *profile; /* As it was given. */
    GPtrArray *set_keys;    /* A tree for each key that was set since, in the order of the latest calls, */
    tree *frame_keys;       /* except for the camera and the frame's size, which each frame lays over the settings. */
    drawn_places latest, earlier;
    background_frame background;
    GPtrArray *scene_files;    /* Those of the scene that was last refreshed. */
    gesso_picture *to_display; /* The latest picture, if the device doesn't hold it. */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gesso_renderer, gesso_renderer_free)

struct gesso_picture {
    layered_image *image;
    profile_settings *settings; /* That it was drawn with. */
    GPtrArray *scene_files;     /* Saving it replaces none of them. */
};

/* Takes the image. NULL gives NULL. */
gesso_picture *api_picture_new(const gesso_renderer *from, layered_image *image);

bool api_display(const gesso_picture *picture, const char *pass, uint8_t *pixels, GError **error);

/* Loads the engine into the settings, and shares them. */
gesso_renderer *api_renderer_new(gesso_context *context, profile_settings *settings, GError **error);

/* False in a process that was forked, and while a frame is drawn in the background. */
bool api_is_ready(const gesso_renderer *self, GError **error);

/* Tells the context of the prepared scene's warnings, each only once. */
bool api_pass_on_warnings(gesso_renderer *self, GError **error);

bool api_load(gesso_renderer *self, const char *path, GError **error);

/* The request for a frame of a program's renderer. It points to `keys`, which this fills. */
bool api_request_frame(gesso_renderer *self, int32_t frame, profile_keys *keys, frame_request *request, GError **error);

/* A frame is these two steps, with frame_draw between them. The second takes the image, and runs the callbacks. */
void api_begin_draw(const gesso_renderer *self, frame_request *request, trace *record);
layered_image *api_end_draw(gesso_renderer *self, const frame_request *request, layered_image *image, GError **error);

/* All three. */
layered_image *api_draw(gesso_renderer *self, frame_request *request, GError **error);

#endif
