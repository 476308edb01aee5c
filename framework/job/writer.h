/*
 * Encodes and writes files on other threads, while the next pictures are made. Each file is written as a draft, a
 * temporary file, and then committed by giving it its name. Commits happen in the order of the tasks, and each is
 * announced at once.
 */
#ifndef JOB_WRITER_H
#define JOB_WRITER_H

#include "framework/job/plan.h"
#include "framework/render/destination.h"

typedef struct writer writer;

typedef enum {
    WRITE_IMAGE,
    WRITE_FRAME, /* Adds a frame to the movie at `path`: `image`, or else the file that `staged` names. */
    WRITE_END    /* Finishes that movie. The task gets its frames' error and seconds. */
} write_kind;

/*
 * A task owns its pointers, except `target`. One that is skipped or has an error writes nothing, but keeps its place.
 */
typedef struct {
    write_kind kind;
    plan_item item;
    unsigned target_index;
    const destination *target;
    char *path, *staged;
    layered_image *image;
    GPtrArray *warnings; /* Or NULL. */
    GError *error;
    double seconds; /* Spent on the picture. The time to encode it is added. */
    uint64_t inode; /* Of its draft, once that is about to be committed. */
    int32_t frame;  /* Its number. */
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
