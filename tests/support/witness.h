/* An engine that draws nothing, and records what the scene table tells it. */
#ifndef TESTS_WITNESS_H
#define TESTS_WITNESS_H

#include "tests/support/engine.h"

#include <gesso/film.h>

enum { MOST_WITNESSED = 80 };

typedef struct {
    gesso_frame_info frame;
    gesso_scene_info scene;
    double bounds[2][3];
    gesso_light lights[MOST_WITNESSED];
    gesso_light steps[MOST_WITNESSED]; /* Of the first light. */
    gesso_instance instances[MOST_WITNESSED];
    gesso_material materials[MOST_WITNESSED]; /* At each instance's first triangle. */
} testimony;

/* Of its latest frame. */
extern testimony witnessed;

/* The host's table, from when it is created. */
extern const gesso_film *witness_film;

/* Returns the profile's line that picks it. Unless `deliver` is NULL, each frame calls that too. */
const char *witness(uint32_t understands, void (*deliver)(gesso_frame *frame));

/* The first instance of a node. */
const gesso_instance *witnessed_object(int node);

#endif
