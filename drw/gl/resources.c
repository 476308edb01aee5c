/* OpenGL's textures and buffers: making, writing, reading back and freeing them. */
#include "drw/gl/gl.h"

#include "base/halves.h"

#include <string.h>

static const struct {
    GLenum internal, channels, type;
} formats[] = {
    [GESSO_RGBA16F] = {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT},
    [GESSO_RG16F] = {GL_RG16F, GL_RG, GL_HALF_FLOAT},
    [GESSO_R16F] = {GL_R16F, GL_RED, GL_HALF_FLOAT},
    [GESSO_RGBA32F] = {GL_RGBA32F, GL_RGBA, GL_FLOAT},
    [GESSO_RG32F] = {GL_RG32F, GL_RG, GL_FLOAT},
    [GESSO_R32F] = {GL_R32F, GL_RED, GL_FLOAT},
    [GESSO_RGBA8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
    [GESSO_R8] = {GL_R8, GL_RED, GL_UNSIGNED_BYTE},
    [GESSO_RGBA32UI] = {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT},
    [GESSO_RG32UI] = {GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT},
    [GESSO_R32UI] = {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT},
    [GESSO_DEPTH] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT},
};

GLenum gl_internal_format(gesso_format format)
{
    return formats[format].internal;
}

drw_texture *gl_texture_new(drw_device *device G_GNUC_UNUSED, const drw_texture *desc, const void *pixels)
{
    gl_texture *texture = g_new(gl_texture, 1);
    texture->base = *desc;
    texture->kind = desc->cube     ? GL_TEXTURE_CUBE_MAP
                    : desc->volume ? GL_TEXTURE_3D
                    : desc->layers ? GL_TEXTURE_2D_ARRAY
                                   : GL_TEXTURE_2D;
    GLenum internal = desc->srgb ? GL_SRGB8_ALPHA8 : formats[desc->format].internal;
    glGenTextures(1, &texture->name);
    glActiveTexture(GL_SCRATCH_UNIT);
    glBindTexture(texture->kind, texture->name);
    if (desc->layers && !desc->cube)
        glTexStorage3D(texture->kind, MAX(desc->levels, 1), internal, desc->width, desc->height, desc->layers);
    else
        glTexStorage2D(texture->kind, MAX(desc->levels, 1), internal, desc->width, desc->height);
    if (pixels && desc->layers)
        glTexSubImage3D(texture->kind, 0, 0, 0, 0, desc->width, desc->height, desc->layers,
                        formats[desc->format].channels, formats[desc->format].type, pixels);
    for (int level = 0; pixels && !desc->layers && level < MAX(desc->levels, 1); level++) {
        int width = drw_level_side(desc->width, (size_t)level), height = drw_level_side(desc->height, (size_t)level);
        glTexSubImage2D(GL_TEXTURE_2D, level, 0, 0, width, height, formats[desc->format].channels,
                        formats[desc->format].type, pixels);
        pixels = (const char *)pixels + drw_format_size(desc->format) * (size_t)width * (size_t)height;
    }
    return &texture->base;
}

void gl_texture_free(drw_device *device, drw_texture *texture)
{
    GLuint name = ((gl_texture *)texture)->name;
    gl_forget_texture((gl_device *)device, texture, name);
    glDeleteTextures(1, &name);
    g_free(texture);
}

void gl_texture_write(drw_device *device G_GNUC_UNUSED, drw_texture *texture, rect region, const void *pixels)
{
    glActiveTexture(GL_SCRATCH_UNIT);
    glBindTexture(GL_TEXTURE_2D, ((gl_texture *)texture)->name);
    glTexSubImage2D(GL_TEXTURE_2D, 0, region.x0, region.y0, rect_width(region), rect_height(region),
                    formats[texture->format].channels, formats[texture->format].type, pixels);
}

/*
 * Reads through a temporary band of rows, and drops the channels that `format` lacks. Apart from one format of the
 * driver's choice, OpenGL ES reads only four channels at a time, and halves only as floats.
 */
static void read_and_pack(rect region, gesso_format format, uint8_t *pixels)
{
    enum { ROWS = 64 };
    bool halves = formats[format].type == GL_HALF_FLOAT;
    size_t size = drw_format_size(format);
    size_t channel_size = halves ? sizeof(uint16_t) : formats[format].type == GL_UNSIGNED_BYTE ? 1 : sizeof(float);
    size_t rgba_size = 4 * channel_size;
    g_autofree float *band = g_new(float, 4 * (size_t)rect_width(region) * ROWS);
    g_autofree uint16_t *narrowed = halves ? g_new(uint16_t, 4 * (size_t)rect_width(region) * ROWS) : NULL;
    for (int y = region.y0; y < region.y1; y += ROWS) {
        int rows = MIN(ROWS, region.y1 - y);
        size_t count = (size_t)rect_width(region) * (size_t)rows;
        glReadPixels(region.x0, y, rect_width(region), rows, drw_format_is_integer(format) ? GL_RGBA_INTEGER : GL_RGBA,
                     halves ? GL_FLOAT : formats[format].type, band);
        if (halves)
            halves_from_floats(band, narrowed, 4 * count);
        for (size_t i = 0; i < count; i++, pixels += size)
            memcpy(pixels, (halves ? (const char *)narrowed : (const char *)band) + i * rgba_size, size);
    }
}

static bool reads_directly(gesso_format format)
{
    GLint channels, type;
    glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_FORMAT, &channels);
    glGetIntegerv(GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
    return (GLenum)channels == formats[format].channels && (GLenum)type == formats[format].type;
}

void gl_texture_read(drw_device *device, drw_texture *texture, size_t layer, rect region, gesso_format format,
                     void *pixels)
{
    gl_device *gl = (gl_device *)device;
    gl_bind_target(gl, &(drw_target){.colors = {texture}, .layer = layer});
    if (gl->es && !reads_directly(format))
        read_and_pack(region, format, pixels);
    else
        glReadPixels(region.x0, region.y0, rect_width(region), rect_height(region), formats[format].channels,
                     formats[format].type, pixels);
}

void gl_texture_reduce(drw_device *device G_GNUC_UNUSED, drw_texture *texture)
{
    const gl_texture *own = (const gl_texture *)texture;
    glActiveTexture(GL_SCRATCH_UNIT);
    glBindTexture(own->kind, own->name);
    glGenerateMipmap(own->kind);
}

drw_buffer *gl_buffer_new(drw_device *device G_GNUC_UNUSED, const drw_buffer *desc, const void *data)
{
    gl_buffer *buffer = g_new0(gl_buffer, 1);
    buffer->base = *desc;
    glGenBuffers(1, &buffer->name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)desc->size, data, GL_STATIC_DRAW);
    if (desc->texel_format) {
        glGenTextures(1, &buffer->texel_view);
        glActiveTexture(GL_SCRATCH_UNIT);
        glBindTexture(GL_TEXTURE_BUFFER, buffer->texel_view);
        glTexBuffer(GL_TEXTURE_BUFFER, formats[desc->texel_format].internal, buffer->name);
    }
    return &buffer->base;
}

void gl_buffer_write(drw_device *device G_GNUC_UNUSED, drw_buffer *buffer, size_t offset, size_t size, const void *data)
{
    glBindBuffer(GL_COPY_WRITE_BUFFER, ((gl_buffer *)buffer)->name);
    glBufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)offset, (GLsizeiptr)size, data);
}

void gl_buffer_free(drw_device *device, drw_buffer *buffer)
{
    gl_buffer *own = (gl_buffer *)buffer;
    if (own->texel_view)
        gl_forget_texture((gl_device *)device, NULL, own->texel_view);
    glDeleteTextures(1, &own->texel_view);
    glDeleteBuffers(1, &own->name);
    g_free(own);
}
