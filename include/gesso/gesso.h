/*
 * libgesso, for programs that render: `pkg-config --cflags --libs gesso`.
 *
 * A context, and what is made from it, belongs to one thread at a time; separate contexts are independent. Free what
 * was made from a context before the context. Text is UTF-8, and no function keeps a string that it is given.
 * A function that fails returns NULL or false, and gesso_last_status and gesso_last_error then say why. Pictures are
 * apart from their context: they set no error, and any thread may read them. What a callback is given lasts for its
 * call. In a process that was forked after a scene or an EXR was loaded, calls that would render fail with
 * GESSO_ERROR_USAGE.
 */
#ifndef GESSO_GESSO_H
#define GESSO_GESSO_H

#include <gesso/base.h>

typedef struct gesso_context gesso_context;
typedef struct gesso_profile gesso_profile;
typedef struct gesso_renderer gesso_renderer;
typedef struct gesso_picture gesso_picture;

/* The library's release, such as "1.0.0". The string is static. */
GESSO_EXPORT const char *gesso_version(void);

/* Frees a string that a function here returned as `char *`. */
GESSO_EXPORT void gesso_free(char *text);

/* Contexts -------------------------------------------------------------------------------------------------------- */

typedef struct gesso_context_desc {
    uint32_t abi_version; /* GESSO_ABI_VERSION. */
    const char *home;     /* The folder that holds plugins.d/ and profiles/. NULL is the one beside the library. */
    bool strict;          /* Warnings are failures. */

    /* Called on the thread that called the library. Optional. */
    void (*warning)(void *user, const char *message);
    void (*progress)(void *user, size_t done, size_t total); /* A step is an image, or a frame of a movie. */
    void (*print)(void *user, const char *lines);            /* What a viewport is asked for: its camera, or a pixel. */
    void (*trace)(void *user, const char *json); /* After each frame but a viewport's: as --trace. It slows them. */
    void *user;
} gesso_context_desc;

/*
 * Reads the manifests, and loads no plugin. It returns NULL only if the library is older than `abi_version`.
 * It sets GALLIVM_PERF and LP_NUM_THREADS for Mesa, unless they are set, so make the first before other threads run.
 */
GESSO_EXPORT gesso_context *gesso_context_new(const gesso_context_desc *desc);
GESSO_EXPORT void gesso_context_free(gesso_context *context);

/* Why the latest call failed. The sentence stays the context's, until the next call that can fail. */
GESSO_EXPORT gesso_status gesso_last_status(const gesso_context *context);
GESSO_EXPORT const char *gesso_last_error(const gesso_context *context);

/* Reports, as JSON that the caller frees. docs/command-line.md lists their fields. ------------------------------- */

/* Every manifest that was found. It loads no code. */
GESSO_EXPORT char *gesso_manifests_json(gesso_context *context);

/* Loads an engine, and gives its parameters or the reason for its refusal. */
GESSO_EXPORT char *gesso_engine_json(gesso_context *context, const char *name);

GESSO_EXPORT char *gesso_devices_json(gesso_context *context);

/* What a scene holds, with the ids that the mattes of its objects, materials and assets have under this profile. */
GESSO_EXPORT char *gesso_scene_json(const gesso_profile *profile, const char *path);

/* Every profile key, with its type, default and meaning. */
GESSO_EXPORT char *gesso_profile_keys_json(gesso_context *context);

/* Profiles -------------------------------------------------------------------------------------------------------- */

/* The defaults, overridden by `name` unless that is NULL: a shipped profile's name, or a path. */
GESSO_EXPORT gesso_profile *gesso_profile_new(gesso_context *context, const char *name);
GESSO_EXPORT void gesso_profile_free(gesso_profile *profile);

/* Sets a key such as "render.size" to a YAML value such as "[640, 480]". It is checked when the profile is used. */
GESSO_EXPORT bool gesso_profile_set(gesso_profile *profile, const char *key, const char *yaml);

/* Adds a folder to `scene.roots`, so that scenes may read the files in and below it. From version 2. */
GESSO_EXPORT void gesso_profile_add_root(gesso_profile *profile, const char *folder);

/* Checks every key, and the blocks of all engines that are installed, which it loads. */
GESSO_EXPORT bool gesso_profile_check(gesso_profile *profile);

/* The merged profile as YAML, each value with its origin in a comment. The caller frees it. */
GESSO_EXPORT char *gesso_profile_yaml(gesso_profile *profile);

/* Rendering to memory --------------------------------------------------------------------------------------------- */

/* Loads the profile's engine. Later changes to the profile don't reach the renderer. */
GESSO_EXPORT gesso_renderer *gesso_renderer_new(const gesso_profile *profile);
GESSO_EXPORT void gesso_renderer_free(gesso_renderer *renderer);

/* Makes this file the scene to draw. The first call opens the device meanwhile. A failure may leave no scene. */
GESSO_EXPORT bool gesso_renderer_load(gesso_renderer *renderer, const char *path);

/*
 * Sets a key for the frames to come, as gesso_profile_set does: one under `camera`, or `render.size`, `samples`, `crop`
 * or `overscan`. Any other needs a new renderer, and fails with GESSO_ERROR_USAGE. Null takes back an earlier call.
 */
GESSO_EXPORT bool gesso_renderer_set(gesso_renderer *renderer, const char *key, const char *yaml);

/*
 * Holds the first object of this name at a place in the world, until another scene is loaded. Its children follow.
 * `transform` is three rows of four numbers, and NULL gives the object back to its animation.
 */
GESSO_EXPORT bool gesso_renderer_place(gesso_renderer *renderer, const char *object, const double *transform);

/* Writes those twelve numbers, for where it is in a frame. */
GESSO_EXPORT bool gesso_renderer_locate(gesso_renderer *renderer, const char *object, int32_t frame, double *transform);

/* Draws one frame. The picture is the caller's, and may outlive the renderer. */
GESSO_EXPORT gesso_picture *gesso_renderer_draw(gesso_renderer *renderer, int32_t frame);
GESSO_EXPORT void gesso_picture_free(gesso_picture *picture);

/*
 * What a screen is to show of the latest frame: its "color", or one of its Cryptomatte passes in false colour.
 * `pixels` gets four bytes for each pixel of the picture's region, top row first, with straight alpha. It is the
 * device that does this, so it fails after `view_draw`, and after a frame in tiles.
 */
GESSO_EXPORT bool gesso_renderer_display(gesso_renderer *renderer, const char *pass, uint8_t *pixels);

/* The pixels that the picture has: x and y of the top left one in the frame, width and height. */
GESSO_EXPORT void gesso_picture_region(const gesso_picture *picture, int32_t region[4]);

/*
 * Copies a pass, top row first: "color" (linear, premultiplied RGBA) or one of the profile's `render.passes`.
 * It returns the floats per pixel, or 0 if there is no such pass. With NULL `pixels` it only returns that.
 * A Cryptomatte pass has pairs of id and coverage.
 */
GESSO_EXPORT uint32_t gesso_picture_read(const gesso_picture *picture, const char *pass, float *pixels);

/* Copies the summed coverage of these ids in a Cryptomatte pass, a float for each pixel. False if it has no such pass.
 */
GESSO_EXPORT bool gesso_picture_matte(const gesso_picture *picture, const char *pass, const uint32_t *ids,
                                      size_t id_count, float *pixels);

/* Its passes besides the colour, as JSON that the caller frees. Each has its `name`, and a Cryptomatte its `manifest`.
 */
GESSO_EXPORT char *gesso_picture_json(const gesso_picture *picture);

/*
 * Files. These encode on other threads while they work. A failure costs only its own input; at the end the call fails,
 * and its error is that failure or, with several inputs, their count. A job is refused with GESSO_ERROR_USAGE, before
 * anything is written, if an output would replace a file that the job reads or that one of its scenes names.
 */

/* What became of one file. */
typedef struct gesso_outcome {
    const char *input, *view, *output; /* The first two are NULL for a contact sheet. */
    const int32_t *frame;              /* NULL for that, and for a movie. */
    const char *error;                 /* NULL unless it failed. */
    const char *const *warnings;       /* Up to NULL. */
    bool skipped;
    double seconds; /* Of loading, drawing and encoding. */
} gesso_outcome;

enum {
    /*
     * The work is done in a forked process, so an input that crashes it, or takes all memory, fails alone. The calling
     * process must have no threads of its own, and must not have loaded an engine, a scene or an EXR.
     */
    GESSO_JOB_ISOLATED = 1 << 0,

    /* An output is skipped if it is whole, and was made from the same files and settings as it would be now. */
    GESSO_JOB_SKIP_CURRENT = 1 << 1,

    /* To gesso_convert: an output may replace the image that it is made from. */
    GESSO_JOB_IN_PLACE = 1 << 2,

    /* The job is only checked. Every output is told as skipped, or as failed if it can't be written. */
    GESSO_JOB_DRY_RUN = 1 << 3,
};

typedef struct gesso_job {
    const char *const *inputs;  /* Paths, up to NULL. To gesso_render, a folder is all scenes in and below it. */
    const char *frames;         /* Such as "1-3,5,7-20:2". NULL is the first frame. */
    const char *const *outputs; /* Likewise. Each may have #### for the frame, {scene}, {path} and {view}. */

    /* The rest is optional. */
    const char *contact_sheet; /* An image that is to show them all. */
    const char *staging; /* A folder. The frames of movies become outputs in it, and movies are made from those. */

    /* Called once for each file, on the calling thread: the first before any work, the second in the job's order. */
    bool (*skip)(void *user, const char *output);
    void (*outcome)(void *user, const gesso_outcome *outcome);
    void *user;

    /* From version 2. */
    uint32_t flags;     /* GESSO_JOB_... */
    double timeout;     /* The seconds that one input may take, or 0 for no limit. It needs GESSO_JOB_ISOLATED. */
    const char *report; /* A file that the caller writes. It is refused if it is one of the job's other files. */

    /* Called once the job has passed its checks, before any file is written. If it returns false, the job fails. */
    bool (*begin)(void *user);
} gesso_job;

/* For a signal's handler, before the process ends: stops the job's worker, and removes the files in the making. */
GESSO_EXPORT void gesso_abandon_files(void);

/* Renders each frame of each scene once, for all outputs. */
GESSO_EXPORT bool gesso_render(const gesso_profile *profile, const gesso_job *job);

/* Takes images through the profile's colour pipeline. If there are frames, #### in an input is the frame. */
GESSO_EXPORT bool gesso_convert(const gesso_profile *profile, const gesso_job *job);

/* Runs the compositor's graphs, which are the job's inputs. */
GESSO_EXPORT bool gesso_comp(const gesso_profile *profile, const gesso_job *job);

/*
 * Shows the job's one scene or image in a window, until that is closed. The job's frames are those to play, and its
 * outputs where pictures are saved; both may be NULL. Call it on the program's main thread. Warnings never end it.
 */
GESSO_EXPORT bool gesso_viewport(const gesso_profile *profile, const gesso_job *job);

/* Mattes ---------------------------------------------------------------------------------------------------------- */

/* The bits of the float that stands for a name in a Cryptomatte layer. Any thread may call it. */
GESSO_EXPORT uint32_t gesso_matte_id(const char *name);

typedef struct gesso_matte_desc {
    const char *layer;           /* NULL is the first that has the names, beginning with that of objects. */
    const char *const *patterns; /* Names or wildcards, up to NULL. */
    const int32_t (*pixels)[2];  /* From the frame's top left. Each picks what covers most of it. */
    size_t pixel_count;
} gesso_matte_desc;

/* The layers of an EXR with the names that `desc` picks, or all if it picks none, as JSON that the caller frees. */
GESSO_EXPORT char *gesso_mattes_json(gesso_context *context, const char *path, const gesso_matte_desc *desc);

/* Writes the coverage of what `desc` picks in each of the job's EXRs or, if it picks nothing, false colours. */
GESSO_EXPORT bool gesso_matte(const gesso_profile *profile, const gesso_job *job, const gesso_matte_desc *desc);

#endif
