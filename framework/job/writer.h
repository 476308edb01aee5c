/*
 * Encodes and writes on other threads, while the next images are made. Files get their names in the order of their
 * tasks, and each is announced as soon as it has one.
 */
#ifndef JOB_WRITER_H
#define JOB_WRITER_H

#include "framework/job/plan.h"
#include "framework/render/destination.h"

typedef struct writer writer;

typedef enum {
    WRITE_IMAGE,
    WRITE_FRAME, /* Of the movie at this path: the image, or else the file of codes that `staged` names. */
    WRITE_END    /* Of that movie. It gets the frames' error and seconds. */
} write_kind;

/* It owns all but the destination. A task that is skipped or has an error writes nothing, but keeps its place. */
typedef struct {
    write_kind kind;
    plan_item item;
    unsigned target_index;
    const destination *target;
    char *path, *staged;
    layered_image *image;
    GPtrArray *warnings; /* Or NULL. */
    GError *error;
    double seconds; /* Encoding adds to them. */
    uint64_t inode; /* Of its draft, once that is about to be committed. */
    bool is_skipped;
    bool ends_input; /* No later task is of the same input. */
} write_task;

typedef void writer_callback(void *user, const write_task *task);

typedef struct {
    const setting *fps;
    writer_callback *done;
    writer_callback *will_commit; /* Optional. It is called on any thread, just before a file gets its name. */
    void *user;
    bool calls_on_any_thread; /* One call at a time. Otherwise `done` waits for the next call of a function here. */
} writer_desc;

writer *writer_new(const writer_desc *desc);

/* Takes the task, which came from g_malloc. It waits while too many images are pending. */
void writer_add(writer *self, write_task *task);

/* Both wait until every task is done. */
void writer_wait(writer *self);
void writer_free(writer *self);

#endif
