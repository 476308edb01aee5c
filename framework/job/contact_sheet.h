/* One labelled picture of a job's outputs, made from their files. */
#ifndef JOB_CONTACT_SHEET_H
#define JOB_CONTACT_SHEET_H

#include "framework/job/plan.h"
#include "framework/render/destination.h"

typedef struct {
    const profile_settings *settings;
    const plan *work;
    const destination *shown;
    GHashTable *failed; /* The paths that could not be written, where older files may be. */
    const char *path;
} contact_sheet_desc;

/* Before the job is run. `shown` may be NULL here, which it refuses. */
bool contact_sheet_check(const contact_sheet_desc *desc, GError **error);
bool contact_sheet_write(const contact_sheet_desc *desc, GError **error);

#endif
