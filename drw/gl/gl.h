/* What the files of the OpenGL and OpenGL ES back ends share. */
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

/* What the context was last told, so that no call repeats it. */
typedef struct {
    GLuint program, framebuffer, vertex_array;
    GLuint textures[DRW_MAX_SAMPLERS], samplers[DRW_MAX_SAMPLERS];
    rect viewport, scissor;
    uint32_t state;
    GByteArray *blocks[2];
} gl_cache;

typedef struct {
    drw_device base;
    bool es;
    bool reports_resets;
    EGLDisplay display;
    EGLContext context, second_context; /* The second is the linker's. */
    GThread *linker;
    GHashTable *orders;                 /* What it was given, by a digest of the sources, */
    GAsyncQueue *waiting;               /* and those that it has not begun. */
    GHashTable *framebuffers;           /* By the bytes of a drw_target. */
    GLuint samplers[DRW_SAMPLER_KINDS]; /* By their flags, once they are used. */
    GLuint blocks[2], view_texels, placements, mesh_array, empty_array;
    gl_cache cache;
} gl_device;

/* Textures are bound here while they are made, so that the units of the cache stay as they are. */
enum { GL_SCRATCH_UNIT = GL_TEXTURE0 + DRW_MAX_SAMPLERS };

/* context.c */
bool gl_enter_second_context(gl_device *gl);
void gl_leave(drw_device *device);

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
void gl_programs_clear(gl_device *gl);

/* draw.c */
void gl_state_init(gl_device *gl);
void gl_state_clear(gl_device *gl);
void gl_bind_target(gl_device *gl, const drw_target *target);
void gl_forget_texture(gl_device *gl, const drw_texture *texture, GLuint name);
void gl_clear(drw_device *device, const drw_target *target, const rect *region, const float *color);
void gl_draw(drw_device *device, const drw_draw *draw);
void gl_dispatch(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3]);

#endif
