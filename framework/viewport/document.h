/* What a viewport shows: a scene with an engine and a profile, or images. One thread uses it. */
#ifndef VIEWPORT_DOCUMENT_H
#define VIEWPORT_DOCUMENT_H

#include "framework/plugin/registry.h"
#include "framework/render/frame.h"

/* The picture that the user wants. */
typedef struct {
    char *camera;          /* Profile keys as YAML. Without them it is */
    unsigned scene_camera; /* the scene's, counted from 1, or else the profile's. */
    char *pass;
    int size[2];
    unsigned index; /* Among the frames. */
    bool draft;     /* One sample will do. */
    bool to_pick;   /* Even a draft needs all mattes. */
} picture_wish;

typedef struct {
    uint32_t overlays;
    GHashTable *selection; /* Matte ids. Nobody changes the set once it is here. */
    double scale;
} overlay_wish;

/* What holds for as long as a document is open. Threads may share it. */
typedef struct {
    profile_settings *settings;
    char *path;
    const char *engine; /* NULL for images. */
    bool is_sequence;   /* The path has a place for the frame. */
    GArray *frames;
    GStrv passes, files;   /* The files are all that it was made from. */
    GHashTable *selection; /* What the profile selects. */
    size_t objects, triangles, cameras;
} document_facts;

void document_facts_free(document_facts *facts);

/* A picture, and what is known of it. */
typedef struct {
    layered_image *picture;
    char *pass;
    int32_t frame;
    uint32_t samples; /* So far. */
    double seconds;
    drw_camera camera;
    box bounds; /* Around the objects. */
} still;

void still_clear(still *self);
still still_copy(const still *self);

typedef struct document document;

/* Gets a picture so far, which stays the caller's. */
typedef void document_progress(void *user, const still *so_far);

typedef struct {
    bool (*draw)(document *self, const picture_wish *wish, uint32_t overlays, still *result, GError **error);

    /* For the latest picture. `selected` gets a box around the selection. */
    imbuf *(*overlay)(document *self, const still *latest, const overlay_wish *wish, box *selected, GError **error);
    void (*free)(document *self);
} document_kind;

struct document {
    const document_kind *kind;
    document_facts *facts;
    GPtrArray *warnings; /* For its owner to take. */

    /* Its owner sets these. */
    const atomic_bool *cancelled;
    document_progress *progress;
    void *user;
};

/* Both take the settings, and the first the engines. `frames` is a list such as "1-48", or NULL for all that there are.
 */
document *scene_document_new(profile_settings *settings, plugin_registry *engines, const plugin *source,
                             const char *path, const char *frames, GError **error);
document *image_document_new(profile_settings *settings, const char *path, const char *frames, GError **error);

void document_free(document *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, document_free)

/* For those two: a document whose facts have the settings, which it takes, and the path. */
document document_start(const document_kind *kind, profile_settings *settings, const char *path);

/* The number of the frame that it asks for, or of the last. */
int32_t document_frame(const document_facts *facts, const picture_wish *wish);

/* The file that it comes from, which the caller frees. */
char *document_frame_path(const document_facts *facts, const picture_wish *wish);

#endif
