#include "framework/api/job.h"

#include "framework/plugin/abi.h"
#include "framework/render/frames.h"
#include "framework/render/writer.h"

#include <string.h>

bool job_check_frames(const job *self, const char *output, GError **error)
{
    g_autofree char *one = frames_path(output, "", 1), *two = frames_path(output, "", 2);
    return self->frames->len == 1 || strcmp(one, two) != 0 ||
           FAIL(error, GESSO_ERROR_USAGE, "%s: with several frames, the output needs #### for the frame", output);
}

/* No file may be written twice. `paths` has, for each so far, the input that goes there. */
static bool check_names(const job *self, const char *output, GHashTable *paths, GError **error)
{
    if (!job_check_frames(self, output, error))
        return false;
    for (const char *const *input = self->given.inputs; *input; input++) {
        g_autofree char *named = frames_path(output, *input, g_array_index(self->frames, int32_t, 0));
        char *path = g_canonicalize_filename(named, NULL);
        const char *const *other = g_hash_table_lookup(paths, path);
        g_hash_table_insert(paths, path, (void *)input);
        if (other == input)
            return FAIL(error, GESSO_ERROR_USAGE, "%s is named twice as an output", named);
        if (other)
            return FAIL(error, GESSO_ERROR_USAGE,
                        "%s and %s would go to the same file: the output needs {scene}, and they different names",
                        *other, *input);
    }
    return true;
}

bool job_init(job *self, gesso_context *context, const profile_settings *settings, const gesso_job *given,
              GError **error)
{
    *self = (job){context, settings, .destinations = g_ptr_array_new_with_free_func((GDestroyNotify)destination_free)};
    abi_read(ABI_JOB, context->desc.abi_version, given, 0, &self->given);
    if (!self->given.inputs || !self->given.inputs[0] || !self->given.outputs || !self->given.outputs[0])
        return FAIL(error, GESSO_ERROR_USAGE, "a job needs an input and an output");
    g_autofree char *first = g_strdup_printf("%d", (int)settings->keys.render.first_frame.number);
    self->frames = frames_parse(self->given.frames ? self->given.frames : first, error);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *output = self->given.outputs; *output; output++) {
        destination *target =
            self->frames && check_names(self, *output, paths, error) ? destination_new(settings, *output, error) : NULL;
        if (!target)
            return false;
        g_ptr_array_add(self->destinations, target);
    }
    return true;
}

void job_clear(job *self)
{
    g_clear_pointer(&self->frames, g_array_unref);
    g_clear_pointer(&self->destinations, g_ptr_array_unref);
}

unsigned job_abilities(const job *self)
{
    unsigned abilities = 0;
    for (unsigned i = 0; i < self->destinations->len; i++)
        abilities |= ((const destination *)self->destinations->pdata[i])->abilities;
    return abilities;
}

layered_image *job_read(const job *self, const char *path, image_read_options options, GError **error)
{
    g_autoptr(GPtrArray) warnings = options.warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(layered_image) image = spaces_read_image(&self->settings->spaces, path, &options, error);
    return image && context_warn_all(self->context, warnings, error) ? g_steal_pointer(&image) : NULL;
}

char *job_input_path(const job *self, const char *input, int32_t frame)
{
    return self->given.frames ? frames_path(input, input, frame) : g_strdup(input);
}

static void add_metadata(layered_image *image, const tree *given)
{
    if (!tree_get(given, "Software"))
        layered_set_text(image, "Software", "Gesso " PACKAGE_VERSION);
    for (size_t i = 0; i < tree_count(given); i++)
        if (tree_item(given, i)->kind == TREE_TEXT)
            layered_set_text(image, tree_item(given, i)->key, tree_item(given, i)->text);
}

static void report(const job *self)
{
    const gesso_context_desc *callbacks = &self->context->desc;
    size_t total = (size_t)self->frames->len * self->destinations->len * g_strv_length((char **)self->given.inputs);
    if (callbacks->progress)
        callbacks->progress(callbacks->user, self->files_written, total);
}

static void count_file(void *user)
{
    ((job *)user)->files_written++;
    report(user);
}

bool job_run(job *self, job_source *source, void *user, GError **error)
{
    report(self);
    writer *files = writer_new(self->destinations, count_file, self);
    bool fine = true;
    for (const char *const *input = self->given.inputs; *input; input++) {
        for (unsigned i = 0; fine && i < self->frames->len; i++) {
            int32_t frame = g_array_index(self->frames, int32_t, i);
            layered_image *image = source(user, *input, frame, i == 0, error);
            if (image)
                add_metadata(image, self->settings->keys.output.metadata.node);
            fine = image && writer_add(files, image, *input, frame, error);
        }
    }
    return writer_finish(files, error);
}
