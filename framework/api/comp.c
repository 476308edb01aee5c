/* Compositing. */
#include "framework/api/job.h"
#include "framework/api/profile.h"
#include "framework/comp/evaluate.h"
#include "framework/render/frames.h"

typedef struct {
    job work;
    comp_graph *graph;
    GHashTable *destinations; /* Of the write nodes that have a file. */
    const char *input;
    int32_t frame;
} compositing;

static layered_image *read_file(void *user, const comp_node *node, GError **error)
{
    const compositing *self = user;
    g_autofree char *path = frames_path(node->path, self->input, self->frame);
    return job_read(&self->work, path, (image_read_options){node->keys.layer.text, node->needs_layers}, error);
}

static bool write_file(void *user, const comp_node *node, const layered_image *image, GError **error)
{
    const compositing *self = user;
    const destination *target = g_hash_table_lookup(self->destinations, node);
    g_autofree char *path = frames_path(node->path, self->input, self->frame);
    return image_file_write(path, image, &target->options, error);
}

static bool load(void *user, const char *input, const char *next G_GNUC_UNUSED, GError **error)
{
    compositing *self = user;
    self->input = input;
    g_hash_table_remove_all(self->destinations);
    g_clear_pointer(&self->graph, comp_graph_free);
    self->graph = comp_graph_read(self->input, &self->work.settings->spaces.working, error);
    for (unsigned i = 0; self->graph && i < self->graph->nodes->len; i++) {
        comp_node *node = self->graph->nodes->pdata[i];
        if (node->type != COMP_WRITE || !node->path)
            continue;
        g_autoptr(GError) failure = NULL;
        destination *target = plan_check_frames(&self->work.plan, node->path, &failure)
                                  ? destination_new(self->work.settings, node->path, &failure)
                                  : NULL;
        if (!target)
            return tree_fail(node->keys.file.node, error, "%s", failure->message);
        target->options.whole_frame = true;
        g_hash_table_insert(self->destinations, node, target);
        if (target->abilities & IMAGE_MOVIE)
            return tree_fail(node->keys.file.node, error, "only the graph's result can go to a movie");
    }
    return self->graph != NULL;
}

static layered_image *composite(void *user, const char *input G_GNUC_UNUSED, const profile_keys *view G_GNUC_UNUSED,
                                int32_t frame, GError **error)
{
    compositing *self = user;
    self->frame = frame;
    return comp_evaluate(self->graph, &(comp_files){read_file, write_file, self}, error);
}

bool gesso_comp(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    g_autoptr(profile_settings) settings = settings_new(profile->merged, error);
    g_autoptr(GHashTable) destinations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)destination_free);
    compositing self = {.destinations = destinations};
    bool fine = settings && job_init(&self.work, profile->context, settings, given, false, error);
    for (unsigned i = 0; fine && i < self.work.destinations->len; i++)
        ((destination *)self.work.destinations->pdata[i])->options.whole_frame = true;
    fine = fine && job_run(&self.work, &(job_source){load, composite, &self}, error);
    g_clear_pointer(&self.graph, comp_graph_free);
    job_clear(&self.work);
    return fine;
}
