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

/* Whether each frame has a file of its own under this name. */
bool job_check_frames(const job *self, const char *output, GError **error);

/* What any of its formats can hold. */
unsigned job_abilities(const job *self);

/* An input image, after its warnings. */
layered_image *job_read(const job *self, const char *path, image_read_options options, GError **error);

/* With the frame for ####, if the job has frames. The caller frees it. */
char *job_input_path(const job *self, const char *input, int32_t frame);

/* Gives the image of a frame. An input's frames come in order, and `first` marks the start. */
typedef layered_image *job_source(void *user, const char *input, int32_t frame, bool first, GError **error);

/* Stops at the first failure. */
bool job_run(job *self, job_source *source, void *user, GError **error);

#endif
