/*
 * The set of files that a job writes. It finds two outputs that would share a file, and an output that would replace an
 * input. Files are compared by their resolved paths and their inodes, so the spelling of a path doesn't matter.
 */
#ifndef JOB_OUTPUTS_H
#define JOB_OUTPUTS_H

#include "framework/job/plan.h"

typedef struct output_set output_set;

/* The picture of an output that belongs to none, such as the contact sheet. */
#define OUTPUT_OF_WHOLE_JOB (SIZE_MAX - 1)

/* The set borrows the plan. */
output_set *output_set_new(const plan *work);
void output_set_free(output_set *self);

/* Fails if the set has that file already. `picture` is an index of the plan. */
bool output_set_add(output_set *self, const char *path, size_t picture, GError **error);

/* Notes the file that is at this output's path now, if there is one, because the job will replace it. */
void output_set_note_replaced(output_set *self, const char *path, size_t picture);

/* Whether output_set_note_replaced has found any existing file. */
bool output_set_replaces_files(const output_set *self);

/* Whether writing the outputs would replace or create this file. If so, it sets the picture. Any thread may call it. */
bool output_set_find(const output_set *self, const char *path, size_t *picture);

#endif
