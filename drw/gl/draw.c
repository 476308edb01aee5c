/*
 * Draws, clears and dispatches. Each call describes its whole state, which is compared with gl_cache, so that OpenGL is
 * told only what changed.
 */
#include "drw/gl/gl.h"

#include <string.h>

/* The binding points of the vertex buffers. */
enum { VERTEX_STREAM, PATCH_STREAM, PLACEMENT_STREAM };

#define CULL_BITS (DRW_CULL_BACK | GESSO_CULL_FRONT | DRW_MIRRORED)

static void set_enabled(GLenum feature, bool enabled)
{
    if (enabled)
        glEnable(feature);
    else
        glDisable(feature);
}

static void set_state(gl_device *gl, uint32_t state)
{
    uint32_t changed = gl->cache.state ^ state;
    gl->cache.state = state;
    if (changed & DRW_DEPTH_STATES) {
        set_enabled(GL_DEPTH_TEST, state & DRW_DEPTH_STATES);
        glDepthFunc(state & DRW_DEPTH_EQUAL ? GL_EQUAL : state & GESSO_DEPTH_TEST ? GL_GEQUAL : GL_ALWAYS);
        glDepthMask((state & GESSO_DEPTH_WRITE) != 0);
    }
    if (changed & DRW_BLENDS) {
        /*
         * In software, blending stays on: llvmpipe compiles a shader twice if it replaces pixels, and once if it
         * blends.
         */
        set_enabled(GL_BLEND,
                    state & DRW_BLENDS || (gl->base.software && gl->base.abilities & GESSO_NEEDS_FLOAT_BLENDING));
        if (state & GESSO_BLEND_MULTIPLY)
            glBlendFunc(GL_DST_COLOR, GL_ZERO);
        else
            glBlendFunc(GL_ONE, state & GESSO_BLEND_OVER  ? GL_ONE_MINUS_SRC_ALPHA
                                : state & GESSO_BLEND_ADD ? GL_ONE
                                                          : GL_ZERO);
    }
    if (changed & CULL_BITS) {
        set_enabled(GL_CULL_FACE, state & (DRW_CULL_BACK | GESSO_CULL_FRONT));
        glCullFace(state & GESSO_CULL_FRONT ? GL_FRONT : GL_BACK);
        glFrontFace(state & DRW_MIRRORED ? GL_CCW : GL_CW); /* To OpenGL, our pictures are upside down. */
    }
    if (changed & DRW_NO_COLOR) {
        GLboolean write = !(state & DRW_NO_COLOR);
        glColorMask(write, write, write, write);
    }
}

static GLint wrapping(uint32_t flags, uint32_t repeat, uint32_t mirror)
{
    return flags & (GESSO_REPEAT | repeat) ? GL_REPEAT : flags & mirror ? GL_MIRRORED_REPEAT : GL_CLAMP_TO_EDGE;
}

static GLuint find_sampler(gl_device *gl, uint32_t flags)
{
    GLuint *name = &gl->samplers[flags];
    if (*name)
        return *name;
    GLint min_filter = flags & DRW_MIPMAPS ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR;
    if (flags & GESSO_NEAREST)
        min_filter = flags & DRW_MIPMAPS ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST;
    glGenSamplers(1, name);
    glSamplerParameteri(*name, GL_TEXTURE_MIN_FILTER, min_filter);
    glSamplerParameteri(*name, GL_TEXTURE_MAG_FILTER, flags & (GESSO_NEAREST | DRW_CRISP) ? GL_NEAREST : GL_LINEAR);
    glSamplerParameteri(*name, GL_TEXTURE_WRAP_S, wrapping(flags, DRW_REPEAT_X, DRW_MIRROR_X));
    glSamplerParameteri(*name, GL_TEXTURE_WRAP_T, wrapping(flags, DRW_REPEAT_Y, DRW_MIRROR_Y));
    glSamplerParameteri(*name, GL_TEXTURE_WRAP_R, wrapping(flags, 0, 0));
    if (min_filter == GL_LINEAR_MIPMAP_LINEAR && !(flags & DRW_CRISP) && !gl->base.software &&
        epoxy_has_gl_extension("GL_EXT_texture_filter_anisotropic"))
        glSamplerParameterf(*name, GL_TEXTURE_MAX_ANISOTROPY_EXT, DRW_ANISOTROPY);
    return *name;
}

/* The attributes' numbers are those of vertex_input.glsl. */
static void make_vertex_arrays(gl_device *gl)
{
    glGenVertexArrays(1, &gl->empty_array);
    glGenVertexArrays(1, &gl->mesh_array);
    glBindVertexArray(gl->mesh_array);
    gl->cache.vertex_array = gl->mesh_array;
    glVertexAttribIFormat(0, 4, GL_UNSIGNED_INT, 0);
    glVertexAttribIFormat(1, 1, GL_UNSIGNED_BYTE, 0);
    for (GLuint row = 0; row < 3; row++)
        glVertexAttribFormat(2 + row, 4, GL_FLOAT, GL_FALSE, row * sizeof(float[4]));
    glVertexAttribIFormat(5, 1, GL_UNSIGNED_INT, offsetof(drw_placement, key));
    for (GLuint attribute = 0; attribute <= 5; attribute++) {
        glVertexAttribBinding(attribute, MIN(attribute, PLACEMENT_STREAM));
        glEnableVertexAttribArray(attribute);
    }
    glGenBuffers(1, &gl->placements);
    glBindVertexBuffer(PLACEMENT_STREAM, gl->placements, 0, sizeof(drw_placement));
    glVertexBindingDivisor(PLACEMENT_STREAM, 1);
}

void gl_state_init(gl_device *gl)
{
    gl->framebuffers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    make_vertex_arrays(gl);
    glGenBuffers(DRW_BLOCKS, gl->blocks);
    for (GLuint i = 0; i < DRW_BLOCKS; i++) {
        gl->cache.blocks[i] = g_byte_array_new();
        glBindBufferBase(GL_UNIFORM_BUFFER, i, gl->blocks[i]);
    }
    glGenTextures(1, &gl->view_texels);
    glActiveTexture(GL_TEXTURE0 + DRW_VIEW_SLOT);
    glBindTexture(GL_TEXTURE_BUFFER, gl->view_texels);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32UI, gl->blocks[DRW_VIEW_BLOCK]);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glEnable(GL_SCISSOR_TEST);
    if (!gl->es) { /* OpenGL ES always has these on. */
        glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
        glEnable(GL_FRAMEBUFFER_SRGB);
    }
    glDisable(GL_DITHER);
    gl->cache.state = UINT32_MAX;
    set_state(gl, 0);
}

/* OpenGL's own objects go with the context. */
void gl_state_clear(gl_device *gl)
{
    g_hash_table_unref(gl->framebuffers);
    for (int i = 0; i < DRW_BLOCKS; i++)
        g_byte_array_unref(gl->cache.blocks[i]);
}

static void bind_sampler(gl_device *gl, GLuint unit, const drw_sampler *sampler)
{
    const gl_texture *texture = (const gl_texture *)sampler->texture;
    GLuint name = texture ? texture->name : ((const gl_buffer *)sampler->texels)->texel_view;
    if (gl->cache.textures[unit] != name) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(texture ? texture->kind : GL_TEXTURE_BUFFER, name);
        gl->cache.textures[unit] = name;
    }
    GLuint filter = find_sampler(gl, drw_sampler_kind(&gl->base, sampler));
    if (gl->cache.samplers[unit] != filter)
        glBindSampler(unit, filter);
    gl->cache.samplers[unit] = filter;
}

static void bind_block(gl_device *gl, int index, const void *data, size_t size)
{
    GByteArray *last = gl->cache.blocks[index];
    if (size == 0 || (last->len == size && memcmp(last->data, data, size) == 0))
        return;
    g_byte_array_append(g_byte_array_set_size(last, 0), data, (unsigned)size);
    glBindBuffer(GL_UNIFORM_BUFFER, gl->blocks[index]);
    glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)size, data, GL_STREAM_DRAW);
}

static GLuint buffer_name(const drw_buffer *buffer)
{
    return buffer ? ((const gl_buffer *)buffer)->name : 0;
}

static void bind_tables_as_images(const gl_device *gl, const drw_bindings *bindings)
{
    for (GLuint unit = 0; unit < DRW_VIEW_SLOT; unit++) {
        const gl_texture *texture = (const gl_texture *)bindings->samplers[unit].texture;
        const gl_buffer *buffer = (const gl_buffer *)bindings->samplers[unit].texels;
        if (texture || buffer)
            glBindImageTexture(unit, texture ? texture->name : buffer->texel_view, 0, GL_FALSE, 0, GL_READ_ONLY,
                               gl_internal_format(texture ? texture->base.format : buffer->base.texel_format));
    }
    glBindImageTexture(DRW_VIEW_SLOT, gl->view_texels, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA32UI);
}

static void bind_inputs(gl_device *gl, const drw_bindings *bindings)
{
    if (gl->cache.program != bindings->program->name)
        glUseProgram(bindings->program->name);
    gl->cache.program = bindings->program->name;
    for (int i = 0; i < DRW_BLOCKS; i++)
        bind_block(gl, i, bindings->blocks[i].data, bindings->blocks[i].size);
    for (GLuint unit = 0; unit < DRW_MAX_SAMPLERS; unit++)
        if (bindings->samplers[unit].texture || bindings->samplers[unit].texels)
            bind_sampler(gl, unit, &bindings->samplers[unit]);
    if (bindings->tables_are_images)
        bind_tables_as_images(gl, bindings);
    for (GLuint i = 0; i < DRW_MAX_BUFFERS && bindings->buffers[i]; i++)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffer_name(bindings->buffers[i]));
    for (GLuint i = 0; i < DRW_MAX_STORAGE && bindings->storage[i]; i++)
        glBindImageTexture(i, ((const gl_texture *)bindings->storage[i])->name, 0, GL_TRUE, 0, GL_READ_WRITE,
                           gl_internal_format(bindings->storage[i]->format));
}

static void set_scissor(gl_device *gl, rect area)
{
    if (!rect_equal(gl->cache.scissor, area))
        glScissor(area.x0, area.y0, rect_width(area), rect_height(area));
    gl->cache.scissor = area;
}

static void bind_geometry(gl_device *gl, const drw_draw *draw)
{
    GLuint array = draw->placements ? gl->mesh_array : gl->empty_array;
    if (gl->cache.vertex_array != array)
        glBindVertexArray(array);
    gl->cache.vertex_array = array;
    if (!draw->placements)
        return;
    glBindVertexBuffer(VERTEX_STREAM, buffer_name(draw->vertices), 0, sizeof(drw_vertex));
    glBindVertexBuffer(PATCH_STREAM, buffer_name(draw->patches), 0, 1);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer_name(draw->indices));
    glBindBuffer(GL_ARRAY_BUFFER, gl->placements);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(draw->placement_count * sizeof(drw_placement)), draw->placements,
                 GL_STREAM_DRAW);
}

void gl_clear(drw_device *device, const drw_target *target, const rect *region, const float *color)
{
    gl_device *gl = (gl_device *)device;
    const drw_texture *any = drw_target_texture(target);
    gl_bind_target(gl, target);
    set_scissor(gl, region ? *region : (rect){0, 0, any->width, any->height});
    set_state(gl, GESSO_DEPTH_WRITE);
    for (GLint i = 0; i < DRW_MAX_COLORS && target->colors[i]; i++) {
        if (drw_format_is_integer(target->colors[i]->format))
            glClearBufferuiv(GL_COLOR, i, (const GLuint[4]){0});
        else
            glClearBufferfv(GL_COLOR, i, color ? color : (const float[4]){0});
    }
    if (target->depth)
        glClearBufferfv(GL_DEPTH, 0, &(float){0});
}

/* OpenGL ES has no first instance, so there the stream of placements moves instead. */
static void submit(const gl_device *gl, const drw_draw *draw, const drw_command *command)
{
    GLsizei count = (GLsizei)command->count, instances = (GLsizei)command->placement_count;
    const void *offset = GSIZE_TO_POINTER(command->first * sizeof(uint32_t));
    if (gl->es && draw->placements)
        glBindVertexBuffer(PLACEMENT_STREAM, gl->placements,
                           (GLintptr)(command->first_placement * sizeof(drw_placement)), sizeof(drw_placement));
    GLenum mode = draw->state & DRW_LINE_LIST ? GL_LINES : GL_TRIANGLES;
    if (gl->es && draw->indices)
        glDrawElementsInstanced(mode, count, GL_UNSIGNED_INT, offset, instances);
    else if (gl->es)
        glDrawArraysInstanced(mode, (GLint)command->first, count, instances);
    else if (draw->indices)
        glDrawElementsInstancedBaseInstance(mode, count, GL_UNSIGNED_INT, offset, instances, command->first_placement);
    else
        glDrawArraysInstancedBaseInstance(mode, (GLint)command->first, count, instances, command->first_placement);
}

void gl_draw(drw_device *device, const drw_draw *draw)
{
    gl_device *gl = (gl_device *)device;
    gl_bind_target(gl, &draw->target);
    if (!rect_equal(gl->cache.viewport, draw->viewport))
        glViewport(draw->viewport.x0, draw->viewport.y0, rect_width(draw->viewport), rect_height(draw->viewport));
    gl->cache.viewport = draw->viewport;
    set_scissor(gl, draw->scissor);
    set_state(gl, draw->state);
    bind_inputs(gl, &draw->bindings);
    bind_geometry(gl, draw);

    for (size_t i = 0; i < draw->command_count; i++)
        submit(gl, draw, &draw->commands[i]);
    if (draw->bindings.storage[0])
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void gl_dispatch(drw_device *device, const drw_bindings *bindings, const uint32_t groups[3])
{
    bind_inputs((gl_device *)device, bindings);
    glDispatchCompute(groups[0], groups[1], groups[2]);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}
