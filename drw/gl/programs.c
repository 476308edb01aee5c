/*
 * Compiles and links programs. On a software device, a program that is expected is linked ahead of need by a second
 * thread with a context of its own, while the first thread draws.
 */
#include "drw/gl/gl.h"

#include "drw/program_cache.h"

typedef struct {
    char *sources[DRW_STAGES];
    drw_program *program; /* NULL if linking failed. */
    GAsyncQueue *done;    /* Gets the job itself when the linker has finished it. */
} link_job;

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

/* The linker's thread. A pointer to the device, in place of a job, tells it to stop. */
static void *run_linker(void *device)
{
    gl_device *gl = device;
    for (;;) {
        link_job *self = g_async_queue_pop(gl->waiting_jobs);
        if (self == device)
            return NULL;
        if (gl_enter_linker_context(gl)) {
            g_autofree char *log = NULL;
            self->program = link_program((const char *const *)self->sources, &log);
            glFinish();
            gl_leave(device);
        }
        g_async_queue_push(self->done, self);
    }
}

static void free_link_job(void *data)
{
    link_job *self = data;
    for (int stage = 0; stage < DRW_STAGES; stage++)
        g_free(self->sources[stage]);
    g_async_queue_unref(self->done);
    g_free(self->program);
    g_free(self);
}

/* Does nothing on a GPU, whose driver has threads of its own for linking. */
void gl_program_expect(drw_device *device, const char *const sources[DRW_STAGES])
{
    gl_device *gl = (gl_device *)device;
    g_autofree char *key = g_strdup(drw_program_digest(sources).text);
    if (!device->software || (gl->link_jobs && g_hash_table_contains(gl->link_jobs, key)))
        return;
    if (!gl->link_jobs) {
        gl->link_jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_link_job);
        gl->waiting_jobs = g_async_queue_new();
        gl->linker = g_thread_new("gesso-link", run_linker, gl);
    }
    link_job *self = g_memdup2(&(link_job){.done = g_async_queue_new()}, sizeof *self);
    for (int stage = 0; stage < DRW_STAGES; stage++)
        self->sources[stage] = g_strdup(sources[stage]);
    g_hash_table_insert(gl->link_jobs, g_steal_pointer(&key), self);
    g_async_queue_push(gl->waiting_jobs, self);
}

/* If the linker's thread failed, this links again, to get the log. */
drw_program *gl_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log)
{
    GHashTable *link_jobs = ((gl_device *)device)->link_jobs;
    g_autofree char *key = link_jobs ? g_strdup(drw_program_digest(sources).text) : NULL;
    link_job *ahead = key ? g_hash_table_lookup(link_jobs, key) : NULL;
    drw_program *program = NULL;
    if (ahead) {
        g_async_queue_pop(ahead->done);
        program = g_steal_pointer(&ahead->program);
        g_hash_table_remove(link_jobs, key);
    }
    return program ? program : link_program(sources, log);
}

/*
 * The thread must be gone before the process exits, or it and libEGL both free its state. That is why it does not come
 * from a pool, whose threads are never joined.
 */
void gl_stop_linker(gl_device *gl)
{
    if (!gl->linker)
        return;
    g_async_queue_push_front(gl->waiting_jobs, gl);
    g_thread_join(gl->linker);
    g_async_queue_unref(gl->waiting_jobs);
    g_hash_table_unref(gl->link_jobs);
}

/* OpenGL reserves a program's name for as long as it is in use, so the cache stays true. */
void gl_program_free(drw_device *device, drw_program *program)
{
    if (!((gl_device *)device)->is_closed) /* Otherwise OpenGL's own object has gone with the context. */
        glDeleteProgram(program->name);
    g_free(program);
}
