/* What the files behind the DRW table share. */
#ifndef ENGINE_INSTANCE_H
#define ENGINE_INSTANCE_H

#include "drw/background.h"
#include "drw/fragments.h"
#include "drw/lighting.h"
#include "drw/material_values.h"
#include "drw/objects.h"
#include "framework/engine/engine.h"
#include "framework/engine/handles.h"
#include "framework/engine/lens.h"
#include "framework/overlay/text.h"
#include "framework/prepare/digests.h"

#include <gesso/fragments.h>

enum { MAX_BIND_DEPTH = 8 };

typedef struct {
    gesso_shader_desc desc;
    drw_shader *shader;
    size_t input_count;
    int params[DRW_MAX_INPUTS]; /* The one that fills each input, or -1. */
} engine_shader;

typedef struct {
    drw_target target; /* Made when it is first used. */
    bool ready;        /* It holds what this callback should find in it. */
} engine_framebuffer;

typedef struct {
    uint32_t shader;
    int split; /* A parameter, or one of the two below. */
    drw_partition *partition;
    uint32_t batch_count;
} batch_list;

enum { SPLIT_BY_NOTHING = -1, SPLIT_BY_MATERIAL = -2 };

/* The camera's window, as offsets from its axis: at a distance of 1, if it has perspective. */
typedef struct {
    quad corner, across, down; /* The framebuffer's top left corner, and the steps of one pixel. */
    quad forward;
    float pixel_size;
} pixel_rays;

struct gesso_frame {
    engine *engine;
    const engine_call *given;
    bool open;        /* A draw callback is running. */
    const char *call; /* The latest function of the table, for messages. */
    GError *error;
    gesso_frame_info info;
    gesso_scene_info scene;     /* Zeros, unless the engine reads that. */
    const char *_Atomic misuse; /* A mistake in a call that any thread may make, as "CALL: CAUSE". */
    GPtrArray *memory;          /* What has been lent until the callback returns, or NULL. */
    GPtrArray *textures;        /* Likewise. */
    bool has_lighting;          /* The engine's is up to date. */
    bool has_own_hits;          /* A procedural draw has written them. */
    imbuf *world;               /* Once it is asked for. */
    drw_pass passes[MAX_BIND_DEPTH + 1];
    drw_pass *pass;
    uint32_t bound[MAX_BIND_DEPTH + 1]; /* The framebuffer of each but the first. */

    bool has_fragments; /* The engine has fetched them. */
    pixel_rays pixel_rays;
    drw_material_values glsl_values;

    /* With a film. */
    lens lens;
    drw_background background;
    const imbuf *environment; /* Multiplies the background, unless it is NULL. */
};

/* The forms of the world's image. Each is made when it is first needed, and lasts until the image changes. */
typedef struct {
    digest source;
    resource *file; /* The decoded imbuf. */
    drw_texture *texture;

    /* As the camera sees it, with this `world.blur`. */
    double blur;
    drw_texture *blurred;
    imbuf *light; /* RGB floats, for the background of a film. */
} world_image;

/* The serials of gesso_scene_info, and the digests that they stand for. */
typedef struct {
    uint32_t scene, geometry, world;
    prepared_digests digests;
    digest world_digest;
    bool has_new_scene, is_edited; /* Since the last frame. */
} engine_serials;

struct engine {
    const plugin *plugin;
    const profile_settings *settings; /* The prepared scene's. */
    resource_cache *files;
    drw_canvas *canvas;
    drw_device *device;
    const prepared_scene *prepared;
    void *instance;
    GPtrArray *shaders, *batch_lists, *memory;
    engine_framebuffer *framebuffers;
    drw_texture *pass_sums[MAX_ENGINE_PASSES];
    uint32_t features;  /* Of all the prepared scene's materials. */
    GHashTable *images; /* Textures, by a text that says what they show. */
    world_image world;
    GHashTable *shadows;    /* For each atlas, its drw_shadows. */
    drw_lighting *lighting; /* These three are made when they are first needed. */
    drw_target own_hits;
    font *font;
    float ambient[3];
    uint32_t ambient_serial; /* The world's, for that. */
    engine_serials serials;
    atomic_bool has_read_lights;

    handles handles;
    gesso_frame frame;
};

extern const gesso_drw engine_drw_table;
extern const gesso_film engine_film_table;
extern const gesso_fragments engine_fragments_table;
extern const gesso_scene engine_scene_table;

/* These set the frame's error, and return false or NULL, when the engine made a mistake. */
#define MISUSE(frame, ...) FAIL(&(frame)->error, GESSO_ERROR_ENGINE, __VA_ARGS__)

/* engine.c */
bool frame_begin(gesso_frame *frame, const char *call); /* Whether a call of a table may go ahead. */
uint32_t engine_add_shader(engine *self, const gesso_shader_desc *checked);
drw_target *frame_framebuffer(gesso_frame *frame, uint32_t index);
handle *frame_handle(gesso_frame *frame, uint64_t id, handle_kind kind);

/* These keep something until the callback returns, and return it. */
void *frame_keep(gesso_frame *frame, void *memory);
drw_texture *frame_keep_texture(gesso_frame *frame, drw_texture *texture);

/* lighting.c. Sets the inputs of a shader that uses lights. */
void frame_lighting(gesso_frame *frame, drw_input inputs[DRW_LIGHTING_INPUTS]);

/* drw_table/own_draws.c. After the callback: what its procedural draws have hit becomes coverage. */
void frame_read_own_hits(gesso_frame *frame);

/* base_depth.c. Before the callback of an effect. */
void frame_take_base_depth(gesso_frame *frame);

/* attributes.c. These are of the scene's table. */
bool frame_attribute(gesso_frame *frame, uint32_t instance, const char *name, gesso_values *out);
bool frame_vertex_numbers(gesso_frame *frame, uint32_t mesh, uint32_t *numbers);

/* background.c. What is behind the objects: for the frame's camera, or for a view of the engine's own. */
typedef enum { BACKGROUND_GRADIENT, BACKGROUND_COLOR, BACKGROUND_WORLD_COLOR, BACKGROUND_WORLD_IMAGE } background_kind;
background_kind engine_background_kind(const engine *self, bool wants_world, bool is_for_camera);
drw_background engine_background(const engine *self, background_kind kind); /* Without its environment. */

/* A parameter's value as a shader takes it. */
typedef union {
    float floats[4];
    int32_t integer;
} param_value;

param_value engine_param_value(gesso_type type, const setting *value);

/* audit.c. These do nothing unless the frame is traced. */
void audit_draw(const gesso_frame *frame, const gesso_shader_desc *shader, const drw_input *values);
void audit_callback(const gesso_frame *frame);

/* scene_table.c. Its pixels last until the callback returns. */
bool frame_world(gesso_frame *frame, gesso_world *world);

/* False if there is no such triangle. */
bool frame_read_hit(const gesso_frame *frame, const gesso_hit *given, gesso_hit *hit);

/* batches.c. Lists are kept for as long as the prepared scene. */
batch_list *engine_batch_list(engine *self, uint32_t shader, int split);
void batch_list_free(batch_list *list);
const setting *batch_param(const engine *self, const batch_list *list, uint32_t batch, int param);

/* serials.c. Before a frame: advances each serial whose part of the scene has changed. */
void engine_update_serials(engine *self);

/* inputs.c */
typedef struct {
    drw_input values[DRW_MAX_INPUTS];
    param_value storage[DRW_MAX_INPUTS];
} shader_inputs;

/* From what a draw call gave, and the parameters of a batch or, with no list, of the scene. */
bool frame_inputs(gesso_frame *frame, const engine_shader *shader, const gesso_input *given, const batch_list *list,
                  uint32_t batch, shader_inputs *inputs);

/* The same, for only those that choose the program. */
bool frame_constants(gesso_frame *frame, const engine_shader *shader, const gesso_input *given, const batch_list *list,
                     uint32_t batch, shader_inputs *inputs);

/* images.c. The engine keeps the textures. */
drw_texture *engine_world_texture(engine *self, GError **error);
void engine_forget_world(engine *self);

/* The world's image as the camera sees it: a texture, or RGB floats in `world.light`. */
drw_texture *engine_seen_world_texture(engine *self, GError **error);
void engine_read_seen_world(engine *self, GError **error);
drw_texture *engine_image(engine *self, const gesso_param *param, const setting *value, GError **error);

drw_texture *engine_ramp(engine *self, const setting *value);

/* The world's image as RGB floats, which the caller frees. */
imbuf *engine_world_pixels(engine *self, GError **error);

#endif
