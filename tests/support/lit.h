/* Scenes and profiles for engines that light. */
#ifndef TESTS_LIT_H
#define TESTS_LIT_H

#include "tests/support/view.h"

#define EEVEE "engine: eevee\n"
#define TRACER "engine: tracer\n"

/* Declares a test that runs once in each engine that lights. Its profiles name no engine. */
#define LIT_TEST(name)                                                                                                 \
    static void name(void);                                                                                            \
    TEST(name##_in_eevee)                                                                                              \
    {                                                                                                                  \
        default_to_engine("eevee");                                                                                    \
        name();                                                                                                        \
    }                                                                                                                  \
    TEST(name##_in_the_tracer)                                                                                         \
    {                                                                                                                  \
        default_to_engine("tracer");                                                                                   \
        name();                                                                                                        \
    }                                                                                                                  \
    static void name(void)

/* Profile lines that give every material one surface, such as "base_color: 0.5, specular: 0". */
const char *all_surfaces(const char *inputs);

/* Makes the material of this name, which an object has, diffuse and two-sided. */
void model_lambert(model *self, const char *material, double albedo);

/* A wall of albedo 0.5 at z = 0, named `wall`, that fills the view. */
model *grey_wall(void);

/* A closed box from -size to size, of the material `plaster`. */
void model_room(model *self, float size, double albedo);

/* Adds a node with a light of KHR_lights_punctual, and returns the node. */
int model_light(model *self, const char *name, const char *light, const char *translation);

/* Writes an environment, and returns the start of its line in a profile, which lacks a closing brace. Red is 1 + x,
 * green 1 + y, and blue a small sun of irradiance pi from +z. */
const char *write_sky(void);

/* The mean of a channel over the whole picture. */
double mean(image frame, int channel);

#endif
