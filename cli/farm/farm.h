/*
 * A render that is split into tasks, in a folder that all nodes share. Like the rest of the program, this uses only
 * the library's public header. Functions that fail have printed why. docs/farm.md describes the folder.
 */
#ifndef FARM_FARM_H
#define FARM_FARM_H

#include "cli/cli.h"

enum { FARM_FORMAT = 1 };

typedef struct {
    char *folder; /* Absolute. */
    json_t *job;
    unsigned tasks;  /* That draw. */
    bool has_finish; /* Then one more makes the movies and the contact sheet from their files. */
    FILE *lock;      /* Or NULL. */
} farm;

/* folder.c. It needs clearing even if this fails. */
bool farm_open(farm *self, const char *folder);
void farm_clear(farm *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(farm, farm_clear)

/* Waits until no other process is submitting this job, and keeps it so until the farm is cleared. */
bool farm_lock(farm *self);

/* Paths are within the folder. The second frees the value. */
bool farm_write(const farm *self, const char *path, const char *text);
bool farm_write_json(const farm *self, const char *path, json_t *value);
char *farm_report_path(const farm *self, unsigned task);

/*
 * The task's outputs that are still to be made, each with its latest error or null. Those of one picture are made
 * together, so that a movie's frame is always its stills'. `count` gets the number of all.
 */
json_t *farm_missing(const farm *self, unsigned task, size_t *count);

/* create.c. Makes the folder of the call's job. One that is for Slurm gets a name that no other has. */
int farm_create(farm *self, const invocation *call, bool for_slurm);

/* task.c. Renders what is missing of one. */
int farm_run(const farm *self, unsigned task);

/* slurm.c. Both arrays have an entry for each task, the finish included. */
typedef enum { QUEUE_ABSENT, QUEUE_WAITING, QUEUE_RUNNING } queue_state;
bool slurm_queue(const farm *self, queue_state *states);
bool slurm_submit(farm *self, const bool *wanted, char *const *more_options);

/* How many tasks a job may have, the finish included, on the clusters that these options of sbatch choose. */
unsigned slurm_most_tasks(char *const *options);

/* openjd.c. Writes the template, and prints its path. */
bool openjd_export(const farm *self);

#endif
