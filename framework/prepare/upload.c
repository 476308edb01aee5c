#include "framework/prepare/upload.h"

#include "drw/image.h"
#include "framework/material/texture.h"

static bool upload(const prepared_image *image, drw_canvas *canvas, GError **error)
{
    if (image->decoded->image.texture || drw_image_upload(canvas, &image->decoded->image, error))
        return true;
    g_prefix_error(error, "%s: ", texture_name(&image->source));
    return false;
}

bool prepared_upload_material(const prepared_scene *self, size_t material, drw_canvas *canvas, GError **error)
{
    const GArray *nodes = ((const material_graph *)self->materials->graphs->pdata[material])->nodes;
    for (unsigned i = 0; i < nodes->len; i++) {
        const graph_node *node = &g_array_index(nodes, graph_node, i);
        const prepared_image *image =
            node->kind == NODE_IMAGE ? image_set_find(&self->materials->images, &node->image) : NULL;
        if (image && !upload(image, canvas, error))
            return false;
    }
    return true;
}

bool prepared_upload_images(const prepared_scene *self, drw_canvas *canvas, GError **error)
{
    for (unsigned i = 0; self->materials && i < self->materials->images.images->len; i++)
        if (!upload(self->materials->images.images->pdata[i], canvas, error))
            return false;
    return true;
}

bool prepared_upload_first_images(const prepared_scene *self, drw_canvas *canvas, GError **error)
{
    if (!(self->settings->engine_flags & GESSO_ENGINE_SCENE))
        return prepared_upload_images(self, canvas, error);
    for (size_t i = 0; self->materials && i < self->scene->material_count; i++)
        if (self->materials->materials[i].opacity != DRW_OPAQUE && !prepared_upload_material(self, i, canvas, error))
            return false;
    return true;
}
