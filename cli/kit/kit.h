/*
 * `gesso plugin`, the kit for those who write engines. new.c starts an engine from a template. check.c puts an engine
 * through the steps of trial.c, each in a process of its own.
 */
#ifndef KIT_KIT_H
#define KIT_KIT_H

#include "cli/cli.h"

/* Returns the exit status. */
int kit_new(const char *folder, const invocation *call);

/* The text of a small glTF scene. */
const char *kit_sample(void);

/* The state of one step of a check, in the process that runs it. */
typedef struct {
    const invocation *call;
    const char *engine, *scene, *empty_scene;
    const char *backend; /* NULL is the profile's. */

    /* Called before each piece of work, with words such as "drawing frame 2". */
    void (*announce)(const char *work);

    gesso_context *context;
    json_t *trace;     /* Of the latest frame. */
    GString *findings; /* A line for each. */
    char *skipped;     /* Why, if the step can't be run here. */
} trial;

typedef struct {
    const char *name, *backend;
    bool is_vital; /* Later steps would only repeat its failure. */
    void (*run)(trial *self);
} trial_step;

/* The list ends with a step that has no name. */
extern const trial_step trial_steps[];

void trial_run(trial *self, const trial_step *step);

#endif
