/* What rendering, converting and compositing share: frames, outputs, metadata, progress and writing. */
#ifndef API_JOB_H
#define API_JOB_H

#include "framework/api/context.h"
#include "framework/render/destination.h"

typedef struct {
    gesso_context *context;
    const profile_settings *settings;
    gesso_job given;
    GArray *frames;
    GPtrArray *destinations;
    size_t files_written;
} job;

/* Checks the request before any work is done. The job needs clearing even if this fails. */
bool job_init(job *self, gesso_context *context, const profile_settings *settings, const gesso_job *given,
              GError **error);
void job_clear(job *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

/* What any of its formats can hold. */
unsigned job_abilities(const job *self);

/* Gives the image of a frame. An input's frames come in order, and `first` marks the start. */
typedef layered_image *job_source(void *user, const char *input, int32_t frame, bool first, GError **error);

/* Stops at the first failure. */
bool job_run(job *self, job_source *source, void *user, GError **error);

#endif
