#include "framework/render/annotations.h"

#include "base/parallel.h"
#include "drw/silhouette.h"
#include "framework/prepare/names.h"

typedef struct {
    const char *name;
    affine world;         /* Its box has these axes. */
    GPtrArray *instances; /* Each a drw_instance. */
    box bounds;
    double area;
} subject;

typedef struct {
    GArray *subjects;
    drw_view view;
} survey;

/* A transform without its scale, so that a box in it is in metres. */
static affine rigid_part(const affine *world)
{
    affine rigid = affine_look(world->origin, vec3_scale(world->z, -1), world->y);
    return fabs(affine_determinant(&rigid) - 1) < 1e-3 ? rigid : AFFINE_IDENTITY;
}

static void measure(void *data, size_t first, size_t end)
{
    const survey *self = data;
    for (subject *each = &g_array_index(self->subjects, subject, first); first < end; first++, each++) {
        const drw_instance *const *instances = (const drw_instance *const *)each->instances->pdata;
        for (unsigned i = 0; i < each->instances->len; i++)
            for (uint32_t v = 0; v < instances[i]->mesh->vertex_count; v++) {
                vec3 point = affine_point(&instances[i]->world, drw_mesh_position(instances[i]->mesh, v));
                box_add(&each->bounds, affine_pull_back(&each->world, vec3_sub(point, each->world.origin)));
            }
        each->area = drw_silhouette_area(&self->view, instances, each->instances->len);
    }
}

/* An asset's axes are those of its topmost object. */
static int topmost_of(const scene *source, const matte_names *names, int node)
{
    for (int parent;
         (parent = source->nodes[node].parent) >= 0 && g_str_equal(names->assets[parent], names->assets[node]);)
        node = parent;
    return node;
}

static GArray *list_subjects(const prepared_scene *prepared, const matte_names *names)
{
    bool of_assets = prepared->keys->render.annotations.number == ANNOTATE_ASSETS;
    GArray *subjects = g_array_new(false, false, sizeof(subject));
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < prepared->object_placements->len; i++) {
        drw_instance *instance = &prepared->instances[i];
        const char *name = matte_name(names, of_assets ? PASS_CRYPTO_ASSET : PASS_CRYPTO_OBJECT, instance);
        if (!instance->is_pictured)
            continue;
        if (!g_hash_table_contains(by_name, name)) {
            int node = of_assets ? topmost_of(prepared->scene, names, (int)instance->object) : (int)instance->object;
            subject added = {name, rigid_part(&prepared->pose->world[node]), g_ptr_array_new(), BOX_EMPTY};
            g_array_append_val(subjects, added);
            g_hash_table_insert(by_name, (char *)name, added.instances);
        }
        g_ptr_array_add(g_hash_table_lookup(by_name, name), instance);
    }
    return subjects;
}

static json_t *vector_json(vec3 v)
{
    return json_pack("[fff]", v.x, v.y, v.z);
}

void annotations_add(const prepared_scene *prepared, const drw_camera *camera, layered_image *picture)
{
    g_autoptr(matte_names) names = matte_names_new(prepared->scene, prepared->overrides);
    g_autoptr(GArray) subjects = list_subjects(prepared, names);
    survey work = {subjects, drw_view_new(camera, rect_width(picture->frame), rect_height(picture->frame))};
    parallel_for(subjects->len, 1, measure, &work);
    json_t *items = json_object();
    for (unsigned i = 0; i < subjects->len; i++) {
        const subject *each = &g_array_index(subjects, subject, i);
        json_object_set_new(items, each->name,
                            json_pack("{so so s[ooo] sf}", "center",
                                      vector_json(affine_point(&each->world, box_center(&each->bounds))), "size",
                                      vector_json(vec3_sub(each->bounds.max, each->bounds.min)), "axes",
                                      vector_json(each->world.x), vector_json(each->world.y),
                                      vector_json(each->world.z), "unoccluded_area", each->area));
        g_ptr_array_unref(each->instances);
    }
    json_auto_t *all = json_pack("{ss so}", "layer", prepared->keys->render.annotations.text, "items", items);
    g_autofree char *text = json_dumps(all, JSON_COMPACT | JSON_REAL_PRECISION(12));
    layered_set_text(picture, "annotations", text);
}
