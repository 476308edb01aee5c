/* Small engines, declared inside tests. */
#ifndef TESTS_ENGINE_H
#define TESTS_ENGINE_H

#include "tests/support/view.h"

#define GLSL(code) (&(const gesso_source){"test.glsl", code})
#define VARIABLES(...) ((const gesso_variable[]){__VA_ARGS__, {0}})
#define SHADERS(...) ((const gesso_shader_desc[]){__VA_ARGS__, {0}})
#define FRAMEBUFFERS(...) ((const gesso_framebuffer_desc[]){__VA_ARGS__, {0}})
#define PARAMS(...) ((const gesso_param[]){__VA_ARGS__, {0}})

/* The host's table, from when the first such engine is created. */
extern const gesso_drw *drw;

/* Fills in what all test engines share, and uses the result. With no `draw`, it draws all objects with shader 0. */
const char *puppet(gesso_engine engine, void (*draw_frame)(gesso_frame *frame));

/* The same, for an engine whose colour is this GLSL expression of the surface `s`. */
const char *puppet_showing(const char *vec3);

/* The same, for an engine that evaluates materials in GLSL. The expression may also use the material `m`. */
const char *puppet_showing_material(const char *vec3);

#endif
