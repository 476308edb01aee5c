/* Links programs: when they are needed, or ahead of that on a thread with a context of its own. */
#include "drw/gl/gl.h"

#include "drw/program_cache.h"

typedef struct {
    char *sources[DRW_STAGES];
    drw_program *program;
    GAsyncQueue *done; /* Gets the order itself. */
} order;

static bool attach_stage(GLuint program, GLenum stage, const char *source, char *log, GLsizei log_size)
{
    GLuint shader = glCreateShader(stage);
    GLint compiled;
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, log_size, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled;
}

static drw_program *link_program(const char *const sources[DRW_STAGES], char **log)
{
    static const GLenum stages[] = {GL_VERTEX_SHADER, GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER};
    char text[4096];
    GLuint name = glCreateProgram();
    GLint ok = true;
    for (int stage = 0; stage < DRW_STAGES && ok; stage++)
        ok = !sources[stage] || attach_stage(name, stages[stage], sources[stage], text, sizeof text);
    if (ok) {
        glLinkProgram(name);
        glGetProgramiv(name, GL_LINK_STATUS, &ok);
        glGetProgramInfoLog(name, sizeof text, NULL, text);
    }
    if (!ok) {
        glDeleteProgram(name);
        *log = g_strdup(text);
        return NULL;
    }
    drw_program *program = g_new(drw_program, 1);
    program->name = name;
    return program;
}

/* The device itself in the queue is the sign to stop. */
static void *fill_orders(void *device)
{
    gl_device *gl = device;
    for (order *self; (self = g_async_queue_pop(gl->waiting)) != device;) {
        if (gl_enter_second_context(gl)) {
            g_autofree char *log = NULL;
            self->program = link_program((const char *const *)self->sources, &log);
            glFinish();
            gl_leave(device);
        }
        g_async_queue_push(self->done, self);
    }
    return NULL;
}

static void free_order(void *data)
{
    order *self = data;
    for (int stage = 0; stage < DRW_STAGES; stage++)
        g_free(self->sources[stage]);
    g_async_queue_unref(self->done);
    g_free(self->program);
    g_free(self);
}

/* A GPU's driver has threads of its own for this. */
void gl_program_expect(drw_device *device, const char *const sources[DRW_STAGES])
{
    gl_device *gl = (gl_device *)device;
    g_autofree char *key = g_strdup(drw_program_digest(sources).text);
    if (!device->software || (gl->orders && g_hash_table_contains(gl->orders, key)))
        return;
    if (!gl->orders) {
        gl->orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_order);
        gl->waiting = g_async_queue_new();
        gl->linker = g_thread_new("gesso-link", fill_orders, gl);
    }
    order *self = g_memdup2(&(order){.done = g_async_queue_new()}, sizeof *self);
    for (int stage = 0; stage < DRW_STAGES; stage++)
        self->sources[stage] = g_strdup(sources[stage]);
    g_hash_table_insert(gl->orders, g_steal_pointer(&key), self);
    g_async_queue_push(gl->waiting, self);
}

drw_program *gl_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log)
{
    GHashTable *orders = ((gl_device *)device)->orders;
    g_autofree char *key = orders ? g_strdup(drw_program_digest(sources).text) : NULL;
    order *ahead = key ? g_hash_table_lookup(orders, key) : NULL;
    drw_program *program = NULL;
    if (ahead) {
        g_async_queue_pop(ahead->done);
        program = g_steal_pointer(&ahead->program);
        g_hash_table_remove(orders, key);
    }
    return program ? program : link_program(sources, log);
}

/* The thread must be gone before the process exits, or it and libEGL both free its state. A pool's is never joined. */
void gl_programs_clear(gl_device *gl)
{
    if (!gl->linker)
        return;
    g_async_queue_push_front(gl->waiting, gl);
    g_thread_join(gl->linker);
    g_async_queue_unref(gl->waiting);
    g_hash_table_unref(gl->orders);
}

/* OpenGL's own object goes with the context. */
void gl_program_free(drw_device *device G_GNUC_UNUSED, drw_program *program)
{
    g_free(program);
}
