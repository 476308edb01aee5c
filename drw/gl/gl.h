/*
 * What the files of the OpenGL and OpenGL ES back ends share. Functions that drw_backend lists are documented there.
 *
 * The files are declared below from the bottom up: each calls only those before it, and device.c calls them all.
 */
#ifndef DRW_GL_GL_H
#define DRW_GL_GL_H

#include "drw/backend.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

typedef struct {
    drw_texture base;
    GLuint name;
    GLenum kind;
} gl_texture;

typedef struct {
    drw_buffer base;
    GLuint name, texel_view;
} gl_buffer;

struct drw_program {
    GLuint name;
};

/* The state that the context was last given, so that no call sets it again. */
typedef struct {
    GLuint program, framebuffer, vertex_array;
    GLuint textures[DRW_MAX_SAMPLERS], samplers[DRW_MAX_SAMPLERS];
    rect viewport, scissor;
    uint32_t state;
    GByteArray *blocks[DRW_BLOCKS];
} gl_cache;

typedef struct {
    drw_device base;
    bool es;             /* OpenGL ES, and not desktop OpenGL. */
    bool reports_resets; /* glGetGraphicsResetStatus may be called. */
    EGLDisplay display;
    EGLContext context;

    /* For linking programs ahead of need. All are made on first use. */
    GThread *linker;
    EGLContext linker_context; /* Shares its objects with `context`. */
    GHashTable *link_jobs;     /* All whose programs have not been taken, by the digest of their sources. */
    GAsyncQueue *waiting_jobs; /* Those that the linker has not begun. */

    GHashTable *framebuffers;           /* By the bytes of a drw_target. */
    GLuint samplers[DRW_SAMPLER_KINDS]; /* By drw_sampler_kind. Zero until first used. */
    GLuint blocks[DRW_BLOCKS];          /* The buffers for drw_bindings.blocks. */
    GLuint view_texels;                 /* A buffer texture over the view's block. */
    GLuint placements;                  /* The buffer of per-instance attributes. */
    GLuint mesh_array, empty_array;     /* Vertex arrays for draws with attributes and without. */
    gl_cache cache;
    bool is_closed;
} gl_device;

/* Textures are bound here while they are made, so that the units of the cache stay as they are. */
enum { GL_SCRATCH_UNIT = GL_TEXTURE0 + DRW_MAX_SAMPLERS };

/* egl.c */

/* Makes and enters a context on the device of this index, for the API that `gl->es` says. */
bool gl_context_open(gl_device *gl, int index, GError **error);
void gl_context_close(gl_device *gl);
void gl_enter(drw_device *device);
bool gl_enter_linker_context(gl_device *gl);
void gl_leave(drw_device *device);

/* framebuffers.c */
void gl_bind_target(gl_device *gl, const drw_target *target);

/*
 * Drops the framebuffers and cached bindings of a texture that is to be deleted. For a buffer texture, `texture` is
 * NULL.
 */
void gl_forget_texture(gl_device *gl, const drw_texture *texture, GLuint name);

/* resources.c */
GLenum gl_internal_format(gesso_format format);
drw_texture *gl_texture_new(drw_device *device, const drw_texture *desc, const void *pixels);
void gl_texture_free(drw_device *device, drw_texture *texture);
void gl_texture_write(drw_device *device, drw_texture *texture, rect region, const void *pixels);
void gl_texture_read(drw_device *device, drw_texture *texture, size_t layer, rect region, gesso_format format,
                     void *pixels);
void gl_texture_reduce(drw_device *device, drw_texture *texture);
drw_buffer *gl_buffer_new(drw_device *device, const drw_buffer *desc, const void *data);
void gl_buffer_write(drw_device *device, drw_buffer *buffer, size_t offset, size_t size, const void *data);
void gl_buffer_free(drw_device *device, drw_buffer *buffer);

/* programs.c */
void gl_program_expect(drw_device *device, const char *const sources[DRW_STAGES]);
drw_program *gl_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log);
void gl_program_free(drw_device *device, drw_program *program);
void gl_stop_linker(gl_device *gl);

/* draw.c */
void gl_state_init(gl_device *gl);
void gl_state_clear(gl_device *gl);
void gl_clear(drw_device *device, const drw_target *target, const rect *region, const float *color);
void gl_draw(drw_device *device, const drw_draw *draw);
void gl_dispatch(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3]);

#endif
