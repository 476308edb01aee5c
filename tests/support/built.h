/* Scenes that tests make with <gesso/builder.h>, and the calls that add them to a renderer. */
#ifndef TESTS_BUILT_H
#define TESTS_BUILT_H

#include "tests/support/view.h"

#include <gesso/builder.h>

/* The rows of a transform that only moves. */
#define MOVED(x, y, z) ((const double[12]){1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z})

/* The corners of a square about the origin that faces +z, anticlockwise from the bottom left. */
const float *square_corners(float side);

/* A geometry with those corners. */
gesso_geometry_desc square_geometry(float side);

/* A builder that lasts until the test ends. It has a context of its own, unless one is given. */
gesso_builder *test_builder(gesso_context *context);

/* A builder whose only object has this geometry and no name. */
gesso_builder *builder_of(gesso_context *context, gesso_geometry_desc geometry);

/* These end the test if they fail. `transform` may be NULL. */
void add_built(gesso_renderer *renderer, const char *name, gesso_builder *builder, const double *transform);
void set_key(gesso_renderer *renderer, const char *key, const char *yaml);

#endif
