#include "framework/prepare/texture_size.h"

enum {
    LEAST_SIZE = 2048,
    TEXELS_PER_ROW = 3,   /* Of the frame. An object that fills it shows about half of its atlas. */
    TEXELS_PER_PIXEL = 2, /* A mesh's density of texels is only a mean, so this leaves room. */
};

static int power_of_two_from(double least)
{
    int size = LEAST_SIZE;
    while (size < IMBUF_MAX_SIDE && !(size >= least))
        size *= 2;
    return size;
}

int texture_size_at_first(const profile_keys *keys)
{
    const setting *chosen = &keys->render.texture_size;
    return chosen->node ? (int)chosen->number : power_of_two_from(TEXELS_PER_ROW * keys->render.size.numbers[1]);
}

/* The largest size that halves an image. */
static int largest_halving_size(const prepared_image *image)
{
    return image ? image->decoded->full_side / 2 : 0;
}

bool texture_size_may_vary(const prepared_scene *prepared)
{
    if (!prepared->materials || prepared->keys->render.texture_size.node)
        return false;
    const GPtrArray *images = prepared->materials->images.images;
    int first_size = texture_size_at_first(prepared->keys);
    for (unsigned i = 0; i < images->len; i++)
        if (largest_halving_size(images->pdata[i]) >= first_size)
            return true;
    return false;
}

static const graph_node *node_of(const material_graph *graph, const graph_link *link)
{
    return link->node == GRAPH_CONSTANT ? NULL : &g_array_index(graph->nodes, graph_node, link->node);
}

/* Over how many units of a mesh's own texture coordinates an image is stretched. Infinite if that is unknown. */
static double stretch_of(const material_graph *graph, const graph_link *coordinates)
{
    enum { UV, OFFSET, ROTATION, SCALE };
    const graph_node *node = node_of(graph, coordinates);
    if (node && node->kind == NODE_GEOMETRY && (node->mode == GEOMETRY_UV || node->mode == GEOMETRY_SECOND_UV))
        return 1;
    if (!node || node->kind != NODE_UV_TRANSFORM || node_of(graph, &node->inputs[OFFSET]) ||
        node_of(graph, &node->inputs[ROTATION]) || node_of(graph, &node->inputs[SCALE]))
        return INFINITY;
    const double *scale = node->inputs[SCALE].value;
    return stretch_of(graph, &node->inputs[UV]) / fmin(fabs(scale[0]), fabs(scale[1]));
}

/* What a material's large images need. */
typedef struct {
    double stretch;
    int whole_size; /* From this size on, none of them is halved. 0 if it has none. */
} material_need;

static material_need find_need(const prepared_scene *prepared, const material_graph *graph)
{
    material_need need = {0};
    for (unsigned i = 0; graph && i < graph->nodes->len; i++) {
        const graph_node *node = &g_array_index(graph->nodes, graph_node, i);
        int size = node->kind == NODE_IMAGE
                       ? largest_halving_size(image_set_find(&prepared->materials->images, &node->image))
                       : 0;
        if (size >= texture_size_at_first(prepared->keys))
            need = (material_need){fmax(need.stretch, stretch_of(graph, &node->inputs[0])),
                                   MAX(need.whole_size, size + 1)};
    }
    return need;
}

/* The most pixels that one unit of an instance's texture coordinates may span. */
static double pixels_per_unit(const drw_instance *instance, const drw_camera *camera, double pixel_size)
{
    const affine *world = &instance->world;
    const drw_mesh *mesh = instance->mesh;
    double scale = fmax(vec3_length(world->x), fmax(vec3_length(world->y), vec3_length(world->z)));
    if (!camera->perspective)
        return mesh->uv_length * scale / pixel_size;
    box bounds = BOX_EMPTY;
    box_add_box(&bounds, world, &(box){vec3_sub(mesh->center, mesh->extent), vec3_add(mesh->center, mesh->extent)});
    vec3 outside = vec3_sub(vec3_abs(vec3_sub(camera->pose.origin, box_center(&bounds))), box_extent(&bounds));
    double distance = vec3_length((vec3){fmax(outside.x, 0), fmax(outside.y, 0), fmax(outside.z, 0)});
    return mesh->uv_length * scale / (pixel_size * distance);
}

int texture_size_for_camera(const prepared_scene *prepared, const drw_camera *camera, double pixel_size)
{
    const GPtrArray *graphs = prepared->materials->graphs;
    g_autofree material_need *needs = g_new0(material_need, graphs->len);
    for (unsigned i = 0; i < graphs->len; i++)
        needs[i] = find_need(prepared, graphs->pdata[i]);

    double least = texture_size_at_first(prepared->keys);
    for (size_t i = 0; i < prepared->placements->len; i++) {
        const drw_instance *instance = &prepared->instances[i];
        material_need need = needs[instance->material];
        if (need.whole_size > 0) /* Where the product is NaN, fmin takes the whole size. */
            least = fmax(least, fmin(TEXELS_PER_PIXEL * need.stretch * pixels_per_unit(instance, camera, pixel_size),
                                     need.whole_size));
    }
    return power_of_two_from(least);
}
