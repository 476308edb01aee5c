/*
 * Renders into memory through the public API, and measures the result.
 *
 * Unless a test's profile says otherwise, the frame is transparent and 64 pixels square, has the depth pass, and shows
 * x and y from -1 to 1 through an orthographic camera at z = 5.
 */
#ifndef TESTS_VIEW_H
#define TESTS_VIEW_H

#include "tests/support/model.h"

#include <gesso/drw.h>
#include <gesso/gesso.h>

enum { SIDE = 64 };

/* Four floats to a pixel, whatever the pass has. */
typedef struct {
    int x, y, width, height;
    float (*pixels)[4];
    const gesso_picture *source;
} image;

gesso_context *test_context(void);

/* Until the test ends, a profile that names no engine gets this one, and not Clay. */
void default_to_engine(const char *name);

/* A profile's line for each back end that was built, and then NULL. */
const char *const *each_backend(void);

/* `profile` is YAML. These end the test if they fail. */
gesso_renderer *load(const char *scene, const char *profile);
image draw(gesso_renderer *renderer, int frame);
image render(const model *scene, const char *profile);
image pass(image frame, const char *name);

/* One name's coverage in every channel or, with no name, that of all. It also claims that the ranks are in order. */
image matte(image frame, const char *layer, const char *name);

/* The message with which loading or drawing the first frame fails. */
const char *failure(const char *scene, const char *profile);

/* The warnings of loading and drawing the first frame, a line for each. */
const char *warnings_of(const char *scene, const char *profile);

/* That of the latest renderer's context. */
const char *last_error(void);

/* Writes a manifest through which the host finds this descriptor, and returns the profile's line that picks it. */
const char *use_engine(const gesso_engine *engine);

/* The pixel that holds a point, where the picture spans -1 to 1 with y up. */
const float *at(image frame, double x, double y);
const float *pixel(image frame, int column, int row);

/* What alpha covers, and its centre, in those units. */
double area(image frame);
double center(image frame, int axis);

/* The largest and the mean difference in any channel; the first also between two values of x. */
double difference(image a, image b);
double difference_between(image a, image b, double left, double right);
double mean_difference(image a, image b);

#endif
