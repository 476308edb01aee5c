/* Writes glTF files. JSON is given with single quotes in place of double ones. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "tests/support/shell.h"

typedef struct {
    json_t *root;
    GByteArray *buffer;
} model;

model *model_new(void);

/* Appends to one of the document's arrays, and returns the index. */
int model_add(model *self, const char *array, const char *json);

/* Sets or replaces what is at a path such as "nodes/0/scale", and makes the objects on the way. */
void model_set(model *self, const char *path, const char *json);

/* These return the index of a buffer view, and of an accessor whose type is such as "VEC3". */
int model_view(model *self, const void *data, size_t size);
int model_floats(model *self, const char *type, size_t count, const float *values);

/* A node and its mesh, with the material of this name, which may be NULL. They return the node's index. */
int model_object(model *self, const char *name, const char *material, const char *primitive);
int model_quad(model *self, const char *name, const char *material, const float corners[4], float z);
int model_ball(model *self, const char *name, const char *material, const float center[3], float radius);

#define QUAD(self, name, material, x0, y0, x1, y1, z) model_quad(self, name, material, (float[]){x0, y0, x1, y1}, z)
#define BALL(self, name, material, x, y, z, radius) model_ball(self, name, material, (float[]){x, y, z}, radius)

/* Adds a channel with these keys to the first animation. */
void model_animate(model *self, int node, const char *path, const char *interpolation, int times, int values);

/* As a GLB if the path ends so, else with a data URI. It has no scenes unless they were added, so all nodes show. */
const char *model_save(const model *self, const char *path);

#endif
