/*
 * A document is what a viewport shows: a scene with an engine and a profile (scene_document.c), or an image or a
 * sequence (image_document.c). Only the worker's thread uses it. The window sees its info and its snapshots.
 */
#ifndef VIEWPORT_DOCUMENT_H
#define VIEWPORT_DOCUMENT_H

#include "framework/plugin/registry.h"
#include "framework/render/frame.h"

/* Which picture of a document is to be drawn. */
typedef struct {
    char *camera;          /* The profile's camera keys as YAML, or NULL. */
    unsigned scene_camera; /* If `camera` is NULL: one of the scene's, from 1, or 0 for the profile's. */
    char *pass;
    int size[2];
    unsigned index;   /* Into the document's frames. */
    bool draft;       /* One sample will do. */
    bool for_picking; /* The picture needs all mattes, even if it is a draft. */
} picture_request;

typedef struct {
    uint32_t overlays;
    GHashTable *selection; /* Matte ids. The set is shared between threads, so it is never changed. */
    double scale;
} overlay_options;

/* The spec owns its `choices`. All other text is interned. */
typedef struct {
    const char *engine;
    setting_spec spec;
} document_param;

/* A light that the user can change, with the values that it has if the profile gives none. */
typedef struct {
    char *name;
    bool is_added; /* By the profile. Otherwise it is the scene's. */
    light_keys keys;
} document_light;

/* What is known of a document until its settings change. It is reference-counted, and threads may share it. */
typedef struct {
    profile_settings *settings;
    char *path;
    const char *engine; /* NULL for images. */
    bool is_sequence;   /* The path has a place for the frame. */
    GArray *frames;
    GStrv passes;
    GStrv files;           /* Every file that the document was made from. */
    GHashTable *selection; /* The matte ids of the objects that the profile selects. */
    size_t objects, triangles, cameras;
    char *edits; /* Those that the settings were made with, or NULL. */

    /* What the panel shows of a scene. */
    scene *scene;
    GArray *lights;
    GArray *params; /* A document_param for each of the engine's, and of its effects' and bases'. */
    double light_scale;
    bool in_studio;
} document_info;

void document_info_free(document_info *info);

/* A picture of a document, finished or in progress, with the camera and the frame that it was drawn for. */
typedef struct {
    layered_image *picture;
    char *pass;
    int32_t frame;
    uint32_t samples; /* The samples taken so far. */
    double seconds;
    drw_camera camera;
    box bounds; /* Around the objects. */
} snapshot;

void snapshot_clear(snapshot *self);
snapshot snapshot_copy(const snapshot *self);

typedef struct document document;

/* Receives a picture in progress, and borrows it for the call. */
typedef void document_progress(void *user, const snapshot *so_far);

typedef struct {
    bool (*draw)(document *self, const picture_request *request, uint32_t overlays, snapshot *result, GError **error);

    /* Draws the overlays for the latest picture, and adds the selection's bounds to `selected`. */
    imbuf *(*overlay)(document *self, const snapshot *latest, const overlay_options *request, box *selected,
                      GError **error);
    void (*free)(document *self);
} document_kind;

struct document {
    const document_kind *kind;
    document_info *info;
    GPtrArray *warnings; /* The document's owner takes these. */

    /* The document's owner sets these. */
    const atomic_bool *cancelled;
    document_progress *progress;
    void *user;
};

/*
 * Both constructors take ownership of `settings`, and the first also of `engines`. `frames` is a list such as "1-48",
 * or NULL for all frames.
 */
document *scene_document_new(profile_settings *settings, plugin_registry *engines, const plugin *source,
                             const char *path, const char *frames, GError **error);
document *image_document_new(profile_settings *settings, const char *path, const char *frames, GError **error);

/* Gives a scene other settings, and new info, without reading it again. After a failure it is as it was. */
bool scene_document_configure(document *base, profile_settings *settings, const plugin *source, GError **error);
const plugin_registry *scene_document_engines(const document *base);

void document_free(document *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, document_free)

/* It takes ownership of `settings`. */
document_info *document_info_new(profile_settings *settings, const char *path);

/* The common part of both constructors. It takes ownership of `settings`. */
document document_start(const document_kind *kind, profile_settings *settings, const char *path);

/* The number of the requested frame, or of the last frame if the index is past the end. */
int32_t document_frame(const document_info *info, const picture_request *request);

/* The file that the requested frame comes from. The caller frees the path. */
char *document_frame_path(const document_info *info, const picture_request *request);

/* The profile's keys for the requested camera, as YAML that the caller frees. */
char *picture_request_camera(const picture_request *request, const document_info *info);

#endif
