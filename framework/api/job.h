/* What rendering, converting and compositing share: a plan, its outputs, and the loop that goes through them. */
#ifndef API_JOB_H
#define API_JOB_H

#include "framework/api/context.h"
#include "framework/batch/plan.h"
#include "framework/render/destination.h"

typedef struct {
    gesso_context *context;
    const profile_settings *settings;
    gesso_job given;
    plan plan;
    GPtrArray *destinations;
} job;

/* job.c. Checks the request before any work is done. The job needs clearing even if this fails. */
bool job_init(job *self, gesso_context *context, const profile_settings *settings, const gesso_job *given,
              bool of_scenes, GError **error);
void job_clear(job *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

/* What any of its formats can hold. */
unsigned job_abilities(const job *self);

/* The first that is no movie, or NULL. */
const destination *job_still(const job *self);

/* An input image, after its warnings. */
layered_image *job_read(const job *self, const char *path, image_read_options options, GError **error);

/* With the frame for ####, if the job has frames. The caller frees it. */
char *job_input_path(const job *self, const char *input, int32_t frame);

typedef struct {
    /* Comes before an input's images, unless it is NULL. `next` is the input to be opened after it, or NULL. */
    bool (*open)(void *user, const char *input, const char *next, GError **error);
    layered_image *(*make)(void *user, const char *input, const profile_keys *view, int32_t frame, GError **error);
    void *user;
} job_source;

/* job_run.c */
bool job_run(const job *self, const job_source *source, GError **error);

#endif
