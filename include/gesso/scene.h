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
#define GESSO_SCENE_VERSION 2

typedef struct gesso_scene_info {
    uint32_t serial;       /* While it stays, so does all that is not `animated`. */
    uint32_t world_serial; /* Likewise, for the world. */
    uint32_t light_count, instance_count, mesh_count;
    uint32_t steps; /* Of motion, evenly from the shutter's opening to its closing. 1 if nothing blurs. */

    /* From version 2. While this stays, so do the meshes, and every field of an instance that is not `animated`. It
     * outlasts edits to lights, to the world and to a material's colours. */
    uint32_t geometry_serial;

    /* 0 unless their pass is wanted. Group 0 has the world, emitters and all other lights. */
    uint32_t light_group_count;
} gesso_scene_info;

/* What surrounds the scene: the profile's world, or a studio. */
typedef struct gesso_world {
    uint32_t width, height;
    const float *pixels; /* RGB, equirectangular, top row first. Its centre is +x, and three quarters across is +z. */
    float color[3];      /* Multiplies them. */
    float rotation;      /* About +y, in radians. */
} gesso_world;

typedef enum gesso_light_kind {
    GESSO_DIRECTIONAL,
    GESSO_POINT,
    GESSO_SPOT,

    /* For an engine that understands them. Each shines from one side, and its `color` is a radiance. */
    GESSO_RECT,
    GESSO_DISK,
} gesso_light_kind;

typedef struct gesso_light {
    gesso_light_kind kind;
    double position[3];
    float direction[3];             /* In which it shines. */
    float color[3];                 /* Times its intensity: the irradiance, or that at a distance of 1 m. */
    float range;                    /* In metres. Zero is unlimited. */
    float inner_angle, outer_angle; /* Of a spot, from its axis, in radians. */
    float radius;                   /* In metres, or of a directional light in radians. */
    bool shadow, animated;

    /* From version 2. From the centre of a GESSO_RECT to the middles of two sides that meet. */
    float half_sides[2][3];
    uint32_t group; /* Below `light_group_count`, or 0. */
    uint64_t link;  /* It lights only the instances that have this bit in `light_links`. With 0 it lights all. */
} gesso_light;

typedef struct gesso_instance {
    double transform[3][4]; /* The rows of the matrix from its mesh to the world. */
    float extent[3];        /* Its mesh lies within plus or minus this. */
    uint32_t mesh;
    uint32_t object, material; /* Their indices in the file. */
    uint32_t features;         /* GESSO_MATERIAL_... */
    bool opaque, two_sided;
    bool emits;             /* Its material may light others. glTF's unlit ones do not, and count as diffuse. */
    bool holdout;           /* To the camera it is a hole. */
    bool animated, deforms; /* Its transform, and its vertices, may change with time. */

    /* From version 2, for an engine that understands GESSO_RAY_VISIBILITY. Other rays still meet the instance. */
    bool hidden_from_camera, casts_no_shadow;

    /* The camera sees only what other objects do to it: the background, darkened by their shadows, plus the light that
     * they add. In a transparent frame that darkening is its alpha. To all other rays it is an ordinary surface. */
    bool catcher;
    uint64_t light_links;

    bool is_claimed; /* It is a point set that the engine `claims`, and the camera is to see it. */
} gesso_instance;

/* An instance at one step of the motion. Between steps, both change linearly. */
typedef struct gesso_step {
    double transform[3][4];
    const float (*vertices)[4];
} gesso_step;

/* A mesh of lines or points has no triangles. Its arrays may be read in later callbacks too, while the serial is the
 * same, but never in `destroy`. They change if it deforms. */
typedef struct gesso_mesh {
    uint32_t vertex_count, triangle_count;
    const float (*vertices)[4]; /* The position, and a word of the host's. */
    const uint32_t (*triangles)[3];

    /* From version 2. No other mesh has this number, and an edit that leaves the mesh alone keeps it, with both arrays.
     * Read them in a later callback only if a mesh still has it. */
    uint64_t serial;
    uint32_t line_count; /* Line n joins vertices 2n and 2n + 1. A point is a line of no length. */
    double center[3];    /* Its `vertices` count from this point of the space that its file has them in. */
} gesso_mesh;

/* From version 2. An attribute of all the vertices that a file gives a primitive, in that file's order. */
typedef struct gesso_values {
    uint32_t count, width; /* Vertices, and floats for each. */
    const void *data;      /* It need not be aligned, so read it with memcpy. */
    size_t stride;         /* In bytes. */
} gesso_values;

/* A point on a triangle or, from version 2, on a line, which faces the ray. Its first weight is then that
 * of its end. */
typedef struct gesso_hit {
    uint32_t instance, triangle;
    float weights[2];   /* Of its second and third corners. */
    float direction[3]; /* Of the ray that found it, */
    float width;        /* and how wide that is here, for bumps. */
    float shutter;      /* From 0 to 1 through the steps of motion. */
    float time;         /* For the material, in seconds. */
} gesso_hit;

typedef struct gesso_point {
    double position[3];
    float face_normal[3]; /* On the side that the ray came from, like the material's normals. */
    float lift[3];        /* From there up to the smooth surface that the vertices' normals describe, if it is above. */
    float area;           /* Of the triangle. */
    float size;           /* A length to which rounding errors in the mesh's vertices are in proportion. */
    bool front;           /* That side is the front. */
} gesso_point;

/* The inputs of the principled surface, not clamped. A realtime engine gets its images averaged over the hit's `width`,
 * and grey for a GLSL node. */
typedef struct gesso_material {
    float base_color[3], metallic, roughness, normal[3], occlusion, emission[3];
    float ior, specular, specular_color[3];
    float clearcoat, clearcoat_roughness, clearcoat_normal[3];
    float sheen_color[3], sheen_roughness;
    float transmission, thickness, attenuation_color[3], attenuation_distance;
    float alpha;
} gesso_material;

/* From version 2: the inputs that few materials have, as glTF's extensions define them. Zeros have no effect. */
typedef struct gesso_material_extras {
    float anisotropy, anisotropy_direction[3];                 /* The direction is in the world. */
    float iridescence, iridescence_ior, iridescence_thickness; /* The thickness is in nanometres. */
    float dispersion;
    float diffuse_transmission, diffuse_transmission_color[3];
} gesso_material_extras;

/* Which of those to compute. Each includes the alpha. */
typedef enum gesso_material_part { GESSO_WHOLE_MATERIAL, GESSO_EMISSION, GESSO_OPACITY } gesso_material_part;

typedef struct gesso_scene {
    /* All zeros where the flag is left to a parameter that has not added it. */
    const gesso_scene_info *(*info)(gesso_frame *frame);

    /* Only on the thread that draws. It may read a file, and if that fails, so does the frame. */
    bool (*world)(gesso_frame *frame, gesso_world *world);

    /* Only on that thread. The lowest and highest corners of a box around the objects, all through the animation. */
    void (*bounds)(gesso_frame *frame, double corners[2][3]);

    bool (*light)(gesso_frame *frame, uint32_t index, gesso_light *light);
    bool (*instance)(gesso_frame *frame, uint32_t index, gesso_instance *instance);
    bool (*mesh)(gesso_frame *frame, uint32_t index, gesso_mesh *mesh);
    bool (*step)(gesso_frame *frame, uint32_t instance, uint32_t index, gesso_step *step);

    /* What is at each of `count` hits. Either of the last two arrays may be NULL. If a hit's instance or triangle does
     * not exist, it is false and fills in nothing. Some dozens at once are much faster than one at a time. */
    bool (*points)(gesso_frame *frame, const gesso_hit *hits, uint32_t count, gesso_material_part part,
                   gesso_point *points, gesso_material *materials);

    /* The first number of a parameter for an instance, or NaN if there is no such parameter or instance. */
    double (*param)(gesso_frame *frame, uint32_t instance, const char *name);

    /* From version 2. Like `points`, for hits on instances whose `features` have one of the extras. */
    bool (*extras)(gesso_frame *frame, const gesso_hit *hits, uint32_t count, gesso_material_extras *extras);

    /* A light at one step of the motion. */
    bool (*light_step)(gesso_frame *frame, uint32_t light, uint32_t index, gesso_light *step);

    /*
     * Only on the thread that draws. An attribute of an instance's primitive at rest, or false if it has none. A name
     * also matches in another case of letters, and without its leading underscore. All have "POSITION", and triangles
     * "NORMAL". Those may be NaN for a vertex that nothing uses.
     */
    bool (*attribute)(gesso_frame *frame, uint32_t instance, const char *name, gesso_values *values);

    /* For each of a mesh's `vertices`, its place among those values. It needs GESSO_ENGINE_VERTEX_NUMBERS. */
    bool (*vertex_numbers)(gesso_frame *frame, uint32_t mesh, uint32_t *numbers);
} gesso_scene;

#endif
