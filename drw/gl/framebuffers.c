/*
 * Makes a framebuffer object for each drw_target when it is first bound, and keeps it until one of its textures is
 * freed.
 */
#include "drw/gl/gl.h"

static void attach(GLenum point, const drw_texture *texture, const drw_target *target)
{
    const gl_texture *own = (const gl_texture *)texture;
    if (own->kind == GL_TEXTURE_2D_ARRAY)
        glFramebufferTextureLayer(GL_FRAMEBUFFER, point, own->name, (GLint)target->level, (GLint)target->layer);
    else
        glFramebufferTexture2D(GL_FRAMEBUFFER, point,
                               texture->cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)target->layer : GL_TEXTURE_2D,
                               own->name, (GLint)target->level);
}

/* Leaves the new framebuffer bound. */
static GLuint make_framebuffer(gl_device *gl, const drw_target *target)
{
    GLenum points[DRW_MAX_COLORS] = {GL_NONE};
    glGenFramebuffers(1, &gl->cache.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, gl->cache.framebuffer);
    GLsizei count = 0;
    for (; count < DRW_MAX_COLORS && target->colors[count]; count++) {
        points[count] = GL_COLOR_ATTACHMENT0 + (GLenum)count;
        attach(points[count], target->colors[count], target);
    }
    if (target->depth)
        attach(GL_DEPTH_ATTACHMENT, target->depth, target);
    glDrawBuffers(MAX(count, 1), points);
    return gl->cache.framebuffer;
}

void gl_bind_target(gl_device *gl, const drw_target *target)
{
    g_autoptr(GBytes) key = g_bytes_new(target, sizeof *target);
    GLuint name = GPOINTER_TO_UINT(g_hash_table_lookup(gl->framebuffers, key));
    if (!name) {
        name = make_framebuffer(gl, target);
        g_hash_table_insert(gl->framebuffers, g_steal_pointer(&key), GUINT_TO_POINTER(name));
    } else if (name != gl->cache.framebuffer) {
        glBindFramebuffer(GL_FRAMEBUFFER, name);
        gl->cache.framebuffer = name;
    }
}

static gboolean delete_if_attached(void *key, void *value, void *texture)
{
    bool attached = drw_target_has(g_bytes_get_data(key, NULL), texture);
    if (attached)
        glDeleteFramebuffers(1, &(GLuint){GPOINTER_TO_UINT(value)});
    return attached;
}

/* A later texture may get the same address or the same name, so no cache may keep either. */
void gl_forget_texture(gl_device *gl, const drw_texture *texture, GLuint name)
{
    if (texture && g_hash_table_foreach_remove(gl->framebuffers, delete_if_attached, (void *)texture))
        gl->cache.framebuffer = 0;
    for (int unit = 0; unit < DRW_MAX_SAMPLERS; unit++)
        if (gl->cache.textures[unit] == name)
            gl->cache.textures[unit] = 0;
}
