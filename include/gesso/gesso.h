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

typedef struct gesso_context gesso_context; /* It keeps the device, its programs and decoded files for its renderers. */
typedef struct gesso_builder gesso_builder; /* See <gesso/builder.h>. */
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

    /* From version 2, and optional. A note is no warning, so a strict context goes on. Each is given only once.
     * A viewport calls it on the thread that loads the scene. */
    void (*note)(void *user, const char *message);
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

/* A JSON Schema of profiles, with the parameters of all installed engines, which it loads. From version 2. */
GESSO_EXPORT char *gesso_profile_schema_json(gesso_context *context);

/* The paths of the scenes in and below a folder, as a job finds them. From version 2. */
GESSO_EXPORT char *gesso_folder_json(gesso_context *context, const char *folder);

/* Profiles -------------------------------------------------------------------------------------------------------- */

/* The defaults, overridden by `name` unless that is NULL: a shipped profile's name, or a path. */
GESSO_EXPORT gesso_profile *gesso_profile_new(gesso_context *context, const char *name);
GESSO_EXPORT void gesso_profile_free(gesso_profile *profile);

/* Lays another profile over it. Keys that were set stay on top. From version 2. */
GESSO_EXPORT bool gesso_profile_extend(gesso_profile *profile, const char *name);

/* Sets a key such as "render.size" to a YAML value such as "[640, 480]". It is checked when the profile is used. */
GESSO_EXPORT bool gesso_profile_set(gesso_profile *profile, const char *key, const char *yaml);

/* Adds a folder to `scene.roots`, so that scenes may read the files in and below it. From version 2. */
GESSO_EXPORT void gesso_profile_add_root(gesso_profile *profile, const char *folder);

/* Checks every key, and the blocks of all engines that are installed, which it loads. It compiles GLSL nodes. */
GESSO_EXPORT bool gesso_profile_check(gesso_profile *profile);

/* That check's errors, up to 100, as a JSON list that the caller frees. From version 2. */
GESSO_EXPORT char *gesso_profile_errors_json(gesso_profile *profile);

/* The merged profile as YAML, each value with its origin in a comment. The caller frees it. */
GESSO_EXPORT char *gesso_profile_yaml(gesso_profile *profile);

/* Rendering to memory --------------------------------------------------------------------------------------------- */

/* Loads the profile's engine. Later changes to the profile don't reach the renderer. */
GESSO_EXPORT gesso_renderer *gesso_renderer_new(const gesso_profile *profile);
GESSO_EXPORT void gesso_renderer_free(gesso_renderer *renderer);

/*
 * Makes this file the scene to draw, with what `scene.add` places in it. From version 2, NULL is an empty scene. It
 * ends all the edits below but those of keys. The first call opens the device meanwhile. A failure leaves the old
 * scene.
 */
GESSO_EXPORT bool gesso_renderer_load(gesso_renderer *renderer, const char *path);

/* What gesso_scene_json says, of the scene as it is now. From version 2. */
GESSO_EXPORT char *gesso_renderer_json(gesso_renderer *renderer);

/*
 * Edits. Each redoes only what it touches, and the picture is that of a new renderer that is given the same scene.
 * One that fails changes nothing. A transform is three rows of four numbers, and goes to the world.
 */

/*
 * Sets any key for the frames to come, as gesso_profile_set does. The keys under `camera`, and `render.size`,
 * `samples`, `crop` and `overscan`, are checked against each other only by the next frame. For those, null takes back
 * an earlier call.
 */
GESSO_EXPORT bool gesso_renderer_set(gesso_renderer *renderer, const char *key, const char *yaml);

/* Holds an object, by the name that gesso_renderer_json lists, at a place.
 * Its children follow. NULL gives it back to its animation. */
GESSO_EXPORT bool gesso_renderer_place(gesso_renderer *renderer, const char *object, const double *transform);

/* Holds it there in one frame. Between such frames it moves evenly, and blurs. From version 2, like the next three. */
GESSO_EXPORT bool gesso_renderer_place_at(gesso_renderer *renderer, const char *object, double frame,
                                          const double *transform);

/* A part of a scene. Its objects are called NAME/OBJECT, and it is an object and an asset of its own name. */
typedef struct gesso_part_desc {
    const char *name;       /* No object of the scene may have it already. */
    const char *path;       /* Either a scene's file, which is stored once however often it is added, */
    gesso_builder *builder; /* or what a builder holds. The builder then takes no more, but can be added again. */

    /* The rest is optional. */
    const double *transform;
    const char *animation; /* A name or an index, or "none". NULL plays the file's default ones. */
    double offset;         /* Delays the animation by so many frames. */
    bool loop;
} gesso_part_desc;

GESSO_EXPORT bool gesso_renderer_add(gesso_renderer *renderer, const gesso_part_desc *part);

/* Removes a part that was added by a call or by `scene.add`, with its objects' places and vertices. Rules stay. */
GESSO_EXPORT bool gesso_renderer_remove(gesso_renderer *renderer, const char *name);

/*
 * Moves all the vertices of one object's mesh, which are three floats each, in the order of its glTF file or its
 * builder. Other formats have the importer's order. If it has normals, they become the smooth ones of the new shape.
 */
GESSO_EXPORT bool gesso_renderer_set_vertices(gesso_renderer *renderer, const char *object, const float *positions,
                                              size_t vertex_count);

/* Writes the transform that an object has in a frame. */
GESSO_EXPORT bool gesso_renderer_locate(gesso_renderer *renderer, const char *object, int32_t frame, double *transform);

/*
 * Drawing in the background, from version 2. From gesso_renderer_start until gesso_renderer_finish, the renderer takes
 * only these calls and gesso_renderer_free, which cancels the frame. Any other fails with GESSO_ERROR_USAGE.
 */
GESSO_EXPORT bool gesso_renderer_start(gesso_renderer *renderer, int32_t frame);

/*
 * Waits up to `seconds` for the frame to end, and returns whether it has, or whether none was started. Unless `picture`
 * is NULL, it gets the newest picture that no call has returned yet, or else NULL, and `samples` gets how many samples
 * that has. A realtime engine gives one for each of its rounds but the last, with only the colour.
 */
GESSO_EXPORT bool gesso_renderer_poll(gesso_renderer *renderer, double seconds, gesso_picture **picture,
                                      uint32_t *samples);

/* Ends the frame soon, without waiting for that. Any thread may call it. */
GESSO_EXPORT void gesso_renderer_cancel(gesso_renderer *renderer);

/* Waits, and returns what gesso_renderer_draw would. After a cancel, the picture has fewer samples, or gaps. */
GESSO_EXPORT gesso_picture *gesso_renderer_finish(gesso_renderer *renderer);

/* Draws one frame. The picture is the caller's, and may outlive the renderer. */
GESSO_EXPORT gesso_picture *gesso_renderer_draw(gesso_renderer *renderer, int32_t frame);
GESSO_EXPORT void gesso_picture_free(gesso_picture *picture);

/*
 * What a screen is to show of the latest frame: its "color", or one of its Cryptomatte passes in false colour.
 * `pixels` gets four bytes for each pixel of the picture's region, top row first, with straight alpha.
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

/* Copies the summed coverage of these ids in a Cryptomatte pass, a float for each pixel. False if it has
 * no such pass. */
GESSO_EXPORT bool gesso_picture_matte(const gesso_picture *picture, const char *pass, const uint32_t *ids,
                                      size_t id_count, float *pixels);

/* Its passes besides the colour, as JSON that the caller frees. Each has its `name`, and a
 * Cryptomatte its `manifest`. */
GESSO_EXPORT char *gesso_picture_json(const gesso_picture *picture);

/* What an EXR of it has in its header, as a JSON object that the caller frees. From version 2, like the next two. */
GESSO_EXPORT char *gesso_picture_metadata_json(const gesso_picture *picture);

/* These return NULL, or else why they failed, which the caller frees. The first writes it as a job would. */
GESSO_EXPORT char *gesso_picture_save(const gesso_picture *picture, const char *path);

/* What gesso_renderer_display gives, for any of its passes. */
GESSO_EXPORT char *gesso_picture_display(const gesso_picture *picture, const char *pass, uint8_t *pixels);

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
    const char *const *outputs; /* Likewise. Each may have #### for the frame, {scene}, {path}, {view}, {variant}. */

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
