/*
 * A job is a request for files, checked and planned. Rendering, converting, compositing and extracting mattes all run
 * as jobs, and differ only in the source that makes their pictures.
 *
 * run.c chooses the files to write. steps.c then has survey.c make sure that no output replaces an input and find the
 * outputs that are up to date, and has pictures.c make the rest. worker.c can run those steps in a process of their
 * own, and starts another when that one dies. outcomes.c tells the caller what became of each file.
 */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "base/digest.h"
#include "framework/api/profile.h"
#include "framework/job/plan.h"
#include "framework/render/destination.h"
#include "scene/lookup.h"

typedef enum { JOB_RENDER, JOB_CONVERT, JOB_COMP, JOB_MATTE } job_kind;

typedef struct {
    job_kind kind;
    gesso_context *context;
    const gesso_profile *profile;
    profile_settings *settings;
    gesso_job given;
    plan plan;
    GPtrArray *destinations;

    /* If each image is to replace itself: a pattern such as "*.png" for each extension, which stand for the outputs. */
    GStrv in_place_patterns;
} job;

/* Checks the request, and runs no engine's code. The job needs clearing even if this fails. */
bool job_init(job *self, job_kind kind, const gesso_profile *profile, const gesso_job *given, GError **error);
void job_clear(job *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

/* The union of the IMAGE_* abilities of the job's formats. */
unsigned job_abilities(const job *self);

/* The first destination that has an image of every frame, or NULL. */
const destination *job_first_image_destination(const job *self);

/*
 * The file that holds one picture (an image, or a movie's staged frame), and the movie that it is part of. Each is NULL
 * if the destination has no such file. The caller frees them.
 */
char *job_image_path(const job *self, const destination *target, plan_item item);
char *job_movie_path(const job *self, const destination *target, plan_item item);

/* An input with the frame for ####, if the job has frames. The caller frees it. */
char *job_input_path(const job *self, const char *input, int32_t frame);

/* Reads an input image, and passes its warnings on. */
layered_image *job_read(const job *self, const char *path, image_read_options options, GError **error);

/* Sources: what makes a job's pictures. ---------------------------------------------------------------------------- */

typedef struct {
    scene_files named;  /* What a picture is made from. */
    GPtrArray *written; /* Images that the source writes itself while it makes the picture. */
} job_files;

job_files job_files_new(void);
void job_files_clear(job_files *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job_files, job_files_clear)

/* An open scene's files, which are the same for all its pictures. They are borrowed until its first is made. */
typedef struct {
    const scene_files *named;
    digest contents;
} job_scene;

typedef struct {
    const char *input, *variant;
    const profile_keys *view;
    int32_t frame;
    digest source_hash;
} job_picture;

typedef struct {
    /* Optional, and called first and last in each process. `files` gets the files that every picture needs. */
    bool (*start)(void *user, GPtrArray *files, GError **error);
    void (*stop)(void *user);

    /* Lists the files of one picture, as far as a damaged input allows. Any thread may call it. */
    void (*list_files)(void *user, const char *input, int32_t frame, job_files *files);

    /* Optional, before an input's pictures. `next` will be opened after it, or is NULL. Only a render sets `opened`. */
    bool (*open)(void *user, const char *input, const char *next, job_scene *opened, GError **error);

    layered_image *(*make)(void *user, const job_picture *picture, GError **error);
    void *user;
    const char *options; /* Whatever changes its pictures besides the settings and the files, or NULL. */
} job_source;

/* The `list_files` of a source that reads one image for each picture. Its `user` must start with the job. */
void job_list_input_image(void *user, const char *input, int32_t frame, job_files *files);

/* run.c */
bool job_run(const job *work, const job_source *source, GError **error);

#endif
