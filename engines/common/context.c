#include "engines/common/context.h"

#include <stdlib.h>

const char *context_find_tables(context *self, const gesso_host *host)
{
    *self = (context){.drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION),
                      .scene = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION),
                      .tools = host->table(host, GESSO_TOOLS, GESSO_TOOLS_VERSION)};
    return self->drw && self->scene && self->tools ? NULL : "the host lacks a table of this version";
}

/* With no static instance, the anchor follows the camera in steps of this many metres. */
#define ANCHOR_STEP 256.0

/* Of more static instances than this, an even choice is taken. */
enum { MAX_ANCHOR_SAMPLES = 255 };

static int ascending(const void *a, const void *b)
{
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

/* Of two middle values, that which is nearer to zero. */
static double median(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, ascending);
    double lower = values[(count - 1) / 2];
    double upper = values[count / 2];
    return fabs(lower) < fabs(upper) ? lower : upper;
}

/* A stray object far away moves the median little, unlike the mean. */
static void find_anchor(context *self)
{
    const double *camera = self->drw->info(self->frame)->origin;
    double positions[3][MAX_ANCHOR_SAMPLES];
    uint32_t count = 0;
    gesso_instance instance;
    uint32_t stride = self->instance_count / MAX_ANCHOR_SAMPLES + 1;
    for (uint32_t i = 0; count < MAX_ANCHOR_SAMPLES && self->scene->instance(self->frame, i, &instance); i += stride) {
        for (int axis = 0; axis < 3; axis++)
            positions[axis][count] = instance.transform[axis][3];
        count += !instance.animated;
    }
    for (int axis = 0; axis < 3; axis++)
        self->anchor[axis] =
            count > 0 ? median(positions[axis], count) : round(camera[axis] / ANCHOR_STEP) * ANCHOR_STEP;
}

static box instance_box(const context *self, const gesso_instance *instance)
{
    vec center = {0};
    vec extent = {0};
    for (int row = 0; row < 3; row++) {
        center[row] = (float)(instance->transform[row][3] - self->anchor[row]);
        for (int column = 0; column < 3; column++)
            extent[row] += (float)fabs(instance->transform[row][column]) * instance->extent[column];
    }
    return (box){center - extent, center + extent};
}

bool context_begin(context *self, gesso_frame *frame)
{
    self->frame = frame;
    self->instance_count = self->scene->info(frame)->instance_count;
    self->boxes = context_allocate(self, self->instance_count, sizeof(box));
    find_anchor(self);
    self->eye = context_place(self, self->drw->info(frame)->origin);
    self->bounds = self->instance_count ? NO_BOX : (box){0};
    gesso_instance instance;
    for (uint32_t i = 0; self->boxes && self->scene->instance(frame, i, &instance); i++) {
        self->boxes[i] = instance_box(self, &instance);
        self->bounds = box_union(self->bounds, self->boxes[i]);
    }
    return self->boxes != NULL;
}

void context_end(context *self)
{
    free(self->boxes);
    self->boxes = NULL;
}

double context_param(const context *self, const char *name)
{
    return self->drw->param(self->frame, (gesso_batch){0}, name);
}

void *context_allocate(const context *self, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        self->drw->fail(self->frame, "there is not enough memory");
    return memory;
}

void context_replace(const context *self, gesso_texture *texture, gesso_texture_desc desc)
{
    self->drw->free_texture(self->frame, *texture);
    *texture = self->drw->create_texture(self->frame, &desc);
}
