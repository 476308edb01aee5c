/*
 * A farm job is a render that is split into tasks, and described in a folder that all nodes share. Most tasks draw a
 * chunk of the pictures. A last one, the finish, makes any movies and the contact sheet from their files.
 *
 * A function that fails has printed why. docs/farm.md describes the folder.
 */
#ifndef FARM_FARM_H
#define FARM_FARM_H

#include "cli/cli.h"

enum { FARM_FORMAT = 1 };

typedef struct {
    char *folder; /* Absolute. */
    json_t *job;
    unsigned tasks;  /* How many tasks draw pictures. */
    bool has_finish; /* If so, the finish has the index `tasks`. */
    FILE *lock;      /* Or NULL. */
} farm;

/* folder.c. The farm needs clearing even if this fails. */
bool farm_open(farm *self, const char *folder);
void farm_clear(farm *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(farm, farm_clear)

/* Waits until no other process is submitting this job, and keeps it so until the farm is cleared. */
bool farm_lock(farm *self);

/* `path` is relative to the job's folder. farm_write_json takes ownership of `value`. */
bool farm_write(const farm *self, const char *path, const char *text);
bool farm_write_json(const farm *self, const char *path, json_t *value);
char *farm_report_path(const farm *self, unsigned task);

/*
 * The task's outputs that are still to be made, each with its latest error or null. All outputs of a picture count as
 * missing if one is, so that a movie's frame always matches the images. `count` gets the number of all outputs.
 */
json_t *farm_missing(const farm *self, unsigned task, size_t *count);

/* create.c. Makes the job's folder, and returns an exit status. A job for Slurm gets a unique name. */
int farm_create(farm *self, const invocation *call, bool for_slurm);

/* task.c. Renders a task's missing outputs, and returns an exit status. */
int farm_run(const farm *self, unsigned task);

/* slurm.c. Both arrays have an entry for each task, the finish included. */
typedef enum { QUEUE_ABSENT, QUEUE_WAITING, QUEUE_RUNNING } queue_state;
bool slurm_queue(const farm *self, queue_state *states);
bool slurm_submit(farm *self, const bool *wanted, char *const *more_options);

/* How many tasks a job may have, the finish included, on the clusters that these options of sbatch choose. */
unsigned slurm_max_tasks(char *const *options);

/* openjd.c. Writes the template, and prints its path. */
bool openjd_export(const farm *self);

#endif
