/* Compositing. */
#include "framework/comp/evaluate.h"
#include "framework/job/job.h"
#include "framework/profile/tree.h"
#include "framework/render/frames.h"

typedef struct {
    job work;
    comp_graph *graph;
    GHashTable *destinations;   /* Of the write nodes that have a file. */
    const job_picture *picture; /* That is being made. */
} compositing;

/* A write node with a name that suits only one frame is left out, because opening the graph reports it by its line. */
static void list_files(void *user, const char *input, int32_t frame, job_files *files)
{
    const compositing *self = user;
    g_ptr_array_add(files->named.read, g_strdup(input));
    g_autoptr(comp_graph) graph = comp_graph_read(input, &self->work.settings->spaces.working, NULL);
    for (unsigned i = 0; graph && i < graph->nodes->len; i++) {
        const comp_node *node = graph->nodes->pdata[i];
        if (node->type == COMP_READ)
            g_ptr_array_add(files->named.read, frames_path(node->path, input, frame));
        else if (node->path && plan_check_frames(&self->work.plan, node->path, NULL))
            g_ptr_array_add(files->written, frames_path(node->path, input, frame));
    }
}

static layered_image *read_file(void *user, const comp_node *node, GError **error)
{
    const compositing *self = user;
    g_autofree char *path = frames_path(node->path, self->picture->input, self->picture->frame);
    bool writes_exr = job_abilities(&self->work) & IMAGE_LAYERS || g_hash_table_size(self->destinations);
    return job_read(&self->work, path,
                    (image_read_options){node->keys.layer.text, node->needs_layers, .with_origin = writes_exr}, error);
}

static bool write_file(void *user, const comp_node *node, layered_image *image, GError **error)
{
    const compositing *self = user;
    const destination *target = g_hash_table_lookup(self->destinations, node);
    g_autofree char *path = frames_path(node->path, self->picture->input, self->picture->frame);
    layered_set_text(image, IMAGE_SOURCE_HASH, self->picture->source_hash.text);
    return image_file_write(path, image, &target->options, error);
}

static bool load(void *user, const char *input, const char *next G_GNUC_UNUSED, job_scene *opened G_GNUC_UNUSED,
                 GError **error)
{
    compositing *self = user;
    g_hash_table_remove_all(self->destinations);
    g_clear_pointer(&self->graph, comp_graph_free);
    self->graph = comp_graph_read(input, &self->work.settings->spaces.working, error);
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
        g_autofree char *first = frames_path(node->path, input, plan_frame_of(&self->work.plan, (plan_item){0}));
        if (!file_check_writable(first, error))
            return false;
        if (target->abilities & IMAGE_MOVIE)
            return tree_fail(node->keys.file.node, error, "only the graph's result can go to a movie");
    }
    return self->graph != NULL;
}

static layered_image *composite(void *user, const job_picture *picture, GError **error)
{
    compositing *self = user;
    self->picture = picture;
    return comp_evaluate(self->graph, &(comp_files){read_file, write_file, self, self->work.settings->home}, error);
}

bool gesso_comp(const gesso_profile *profile, const gesso_job *given)
{
    GError **error = context_error(profile->context);
    g_autoptr(GHashTable) destinations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)destination_free);
    compositing self = {.destinations = destinations};
    job_source source = {.list_files = list_files, .open = load, .make = composite, .user = &self};
    bool fine = job_init(&self.work, JOB_COMP, profile, given, error) && job_run(&self.work, &source, error);
    g_clear_pointer(&self.graph, comp_graph_free);
    job_clear(&self.work);
    return fine;
}
