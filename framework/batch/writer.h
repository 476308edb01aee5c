/* Encodes and writes on other threads, while the next images are made. It tells of each file in the order given. */
#ifndef BATCH_WRITER_H
#define BATCH_WRITER_H

#include "framework/batch/plan.h"
#include "framework/render/destination.h"

typedef struct writer writer;

typedef enum {
    WRITE_NOTHING, /* It only keeps its place in the order. */
    WRITE_IMAGE,
    WRITE_FRAME, /* Of the movie at this path: the image, or else the file of codes that `staged` names. */
    WRITE_END    /* Of that movie, which is dropped if the task has an error. It gets the frames' error and seconds. */
} write_kind;

/* It owns all but the destination. */
typedef struct {
    write_kind kind;
    plan_item item;
    const destination *target;
    char *path, *staged;
    layered_image *image;
    GPtrArray *warnings; /* Or NULL. */
    GError *error;
    double seconds; /* Encoding adds to them. */
    bool is_done;
} write_task;

/* `done` is called on the thread that calls the functions here. */
writer *writer_new(const setting *fps, void (*done)(void *user, const write_task *task), void *user);

/* Takes what the task owns. It waits while too many images are pending. */
void writer_add(writer *self, const write_task *given);

/* Waits for the rest, and frees the writer. */
void writer_finish(writer *self);

#endif
