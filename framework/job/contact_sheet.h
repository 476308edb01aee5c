/*
 * A contact sheet: a grid of labelled thumbnails of a job's outputs. It is made from their files after the job, so it
 * also shows outputs that were skipped, or that other nodes of a farm made.
 */
#ifndef JOB_CONTACT_SHEET_H
#define JOB_CONTACT_SHEET_H

#include "framework/job/plan.h"
#include "framework/render/destination.h"

typedef struct {
    const profile_settings *settings;
    const plan *work;
    const destination *shown; /* Whose files the thumbnails are made from. */
    GHashTable *failed;       /* The paths that could not be written, where older files may be. */
    const char *path;
} contact_sheet_desc;

/* Checks the request before the job runs. It fails if `shown` is NULL. */
bool contact_sheet_check(const contact_sheet_desc *desc, GError **error);
bool contact_sheet_write(const contact_sheet_desc *desc, GError **error);

#endif
