/*
 * What is in the frame, for an engine that lights it or casts rays at it:
 * `host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION)`. The engine must declare GESSO_ENGINE_SCENE.
 *
 * Any thread may call these functions while a draw callback runs, unless they say otherwise. What they point to stays
 * the host's, and lasts until that callback returns. Those that fill a struct are false past the last item.
 * Positions are in the world, and colours in the working space.
 */
#ifndef GESSO_SCENE_H
#define GESSO_SCENE_H

#include <gesso/engine.h>

#define GESSO_SCENE "gesso.scene"
#define GESSO_SCENE_VERSION 1

#define GESSO_MOST_STEPS 17

typedef struct gesso_scene_info {
    uint32_t serial;       /* Never zero. While it stays, so does all that is not `animated`. */
    uint32_t world_serial; /* Likewise, for the world. */
    uint32_t light_count, instance_count, mesh_count;
} gesso_scene_info;

/* What surrounds the scene: the profile's world, or a studio if that is unset and there are no lights. */
typedef struct gesso_world {
    uint32_t width, height;
    const float *pixels; /* RGB, equirectangular, top row first. Its centre is +x, and three quarters across is +z. */
    float color[3];      /* Multiplies them. */
    float rotation;      /* About +y, in radians. */
} gesso_world;

typedef enum gesso_light_kind { GESSO_DIRECTIONAL, GESSO_POINT, GESSO_SPOT } gesso_light_kind;

typedef struct gesso_light {
    gesso_light_kind kind;
    double position[3];
    float direction[3];             /* In which it shines. */
    float color[3];                 /* Times its intensity: the irradiance, or that at a distance of 1 m. */
    float range;                    /* In metres. Zero is unlimited. */
    float inner_angle, outer_angle; /* Of a spot, from its axis, in radians. */
    float radius;                   /* In metres, or of a directional light in radians. */
    bool shadow, animated;
} gesso_light;

typedef struct gesso_instance {
    double transform[3][4]; /* The rows of the matrix from its mesh to the world. */
    float extent[3];        /* Its mesh lies within plus or minus this. */
    uint32_t mesh;
    uint32_t object, material; /* Their indices in the file. */
    uint32_t features;         /* GESSO_MATERIAL_... */
    bool opaque, two_sided, animated;
} gesso_instance;

/* A mesh of lines or points has no triangles. */
typedef struct gesso_mesh {
    uint32_t vertex_count, triangle_count;
    const float (*vertices)[4]; /* The position, and a word of the host's. */
    const uint32_t (*triangles)[3];
} gesso_mesh;

/* A point on a triangle. */
typedef struct gesso_hit {
    uint32_t instance, triangle;
    float weights[2];   /* Of its second and third corners. */
    float direction[3]; /* Of the ray that found it. */
} gesso_hit;

/* What the material is there at time 0, with its images much blurred. A GLSL node counts as grey. glTF's unlit
 * materials give no light, and count as diffuse. */
typedef struct gesso_sample {
    float face_normal[3]; /* On the side that the ray came from, */
    bool front;           /* which is this one. */
    float base_color[3], emission[3];
    float metallic, transmission, opacity;
} gesso_sample;

typedef struct gesso_scene {
    const gesso_scene_info *(*info)(gesso_frame *frame);

    /* Only on the thread that draws. It may read a file, and if that fails, so does the frame. */
    bool (*world)(gesso_frame *frame, gesso_world *world);

    /* Only on that thread. The lowest and highest corners of a box around the objects, all through the animation. */
    void (*bounds)(gesso_frame *frame, double corners[2][3]);

    bool (*light)(gesso_frame *frame, uint32_t index, gesso_light *light);
    bool (*instance)(gesso_frame *frame, uint32_t index, gesso_instance *instance);
    bool (*mesh)(gesso_frame *frame, uint32_t index, gesso_mesh *mesh);
    bool (*sample)(gesso_frame *frame, const gesso_hit *hit, gesso_sample *sample);

    /* The first number of a parameter for an instance, or NaN if there is no such parameter or instance. */
    double (*param)(gesso_frame *frame, uint32_t instance, const char *name);
} gesso_scene;

#endif
