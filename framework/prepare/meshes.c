#include "framework/prepare/meshes.h"

#include "colormgmt/chain.h"
#include "drw/tangents.h"
#include "framework/material/compile.h"
#include "scene/attributes.h"
#include "scene/normals.h"

#include <string.h>

static float *gather(const scene_primitive *primitive, const scene_stream *stream, bool wanted, size_t width)
{
    return wanted ? scene_stream_gather(stream, primitive->vertices, primitive->vertex_count, width) : NULL;
}

static float *gather_uvs(const scene_primitive *primitive, const mesh_needs *needs, int slot, bool wanted)
{
    wanted &= slot == 0 ? needs->reads != 0 : (needs->reads & READS_SECOND_UV) != 0;
    scene_stream stream = wanted ? scene_primitive_uv(primitive, needs->uv_sets[slot]) : (scene_stream){0};
    return gather(primitive, &stream, wanted, 2);
}

/* glTF says to ignore the tangents of a primitive that has no normals. Shaders then use each triangle's own. */
static bool wants_tangents(const scene_primitive *primitive, const mesh_needs *needs)
{
    return needs->reads & READS_TANGENTS && primitive->normal.data && primitive->corners == 3;
}

/* `posed` are the directions of the given ones, if they have moved. */
static drw_tangent *make_tangents(const scene_primitive *primitive, const drw_mesh_desc *desc, const mesh_needs *needs,
                                  const float *posed)
{
    if (!wants_tangents(primitive, needs))
        return NULL;
    g_autofree float *given = gather(primitive, &primitive->tangent, true, 4);
    if (!given)
        return desc->uvs[needs->tangent_uv_slot] ? drw_find_tangents(desc, needs->tangent_uv_slot) : NULL;
    drw_tangent *tangents = g_new(drw_tangent, primitive->vertex_count);
    for (size_t v = 0; v < primitive->vertex_count; v++) {
        if (posed)
            memcpy(given + 4 * v, posed + 3 * v, sizeof(float[3]));
        for (int side = 0; side < 2; side++)
            memcpy(tangents[v].sides[side], given + 4 * v, sizeof(float[4]));
    }
    return tangents;
}

static drw_mesh_desc describe(const scene_primitive *primitive, const float *positions, const float *normals,
                              const float *uvs, const float *second_uvs)
{
    return (drw_mesh_desc){
        primitive->corners, primitive->vertex_count, primitive->element_count, primitive->indices, positions, normals,
        {uvs, second_uvs}};
}

static float *make_smooth_normals(const scene_primitive *primitive, const mesh_needs *needs, const float *positions)
{
    return needs->extras && !primitive->normal.data && primitive->corners == 3
               ? scene_welded_normals(primitive, positions)
               : NULL;
}

static drw_mesh *new_with_extras(const scene_primitive *primitive, const mesh_needs *needs, drw_mesh_desc *desc)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    int count = 0;
    for (; needs->extras[count]; count++) {
        scene_stream stream = scene_find_attribute(primitive, needs->extras[count]);
        desc->named[count] = scene_gather_vec4(primitive, &stream);
        g_ptr_array_add(arrays, (void *)desc->named[count]);
    }
    desc->smooth_normals = make_smooth_normals(primitive, needs, desc->positions);
    g_ptr_array_add(arrays, (void *)desc->smooth_normals);
    desc->numbers = primitive->vertices;
    desc->attribute_texels = DRW_EXTRA_TEXEL + 1 + count;
    return drw_mesh_new(desc);
}

static drw_mesh *new_stand_in(const scene_primitive *primitive, const mesh_needs *needs)
{
    static const uint32_t indices[] = {0, 1};
    float corners[2][3];
    vec3_to_floats(primitive->bounds.min, corners[0]);
    vec3_to_floats(primitive->bounds.max, corners[1]);
    int texels = needs->extras ? DRW_EXTRA_TEXEL + 1 + (int)g_strv_length((char **)needs->extras) : 0;
    return drw_mesh_new(&(drw_mesh_desc){1, 2, 2, indices, *corners, .attribute_texels = texels, .numbers = indices});
}

drw_mesh *prepared_mesh_new(const scene_primitive *primitive, const mesh_needs *needs, bool deforms)
{
    if (needs->is_stand_in)
        return new_stand_in(primitive, needs);
    g_autofree float *normals = gather(primitive, &primitive->normal, true, 3),
                     *uvs = gather_uvs(primitive, needs, 0, true), *second_uvs = gather_uvs(primitive, needs, 1, true),
                     *colors = gather(primitive, &primitive->color, needs->reads, 4);
    g_auto(color_chain) chain = {0};
    color_chain_add_matrix(&chain, needs->from_rec709);
    color_steps_apply(chain.steps, chain.count, (float(*)[4])colors, colors ? primitive->vertex_count : 0);

    drw_mesh_desc desc = describe(primitive, primitive->positions, normals, uvs, second_uvs);
    g_autofree drw_tangent *tangents = make_tangents(primitive, &desc, needs, NULL);
    desc.colors = colors;
    desc.tangents = tangents;
    desc.attribute_texels = tangents || second_uvs ? 2 : uvs || colors;
    desc.deforms = deforms;
    return needs->extras ? new_with_extras(primitive, needs, &desc) : drw_mesh_new(&desc);
}

affine prepared_mesh_deform(drw_mesh *mesh, const scene_pose *pose, const scene_placement *placement,
                            const mesh_needs *needs)
{
    const scene_primitive *primitive = placement->primitive;
    if (needs->is_stand_in)
        return pose->world[placement->node];
    size_t count = 3 * (size_t)primitive->vertex_count;
    bool given = wants_tangents(primitive, needs) && primitive->tangent.data,
         found = wants_tangents(primitive, needs) && !given;
    g_autofree float *positions = g_new(float, count), *normals = g_new(float, primitive->normal.data ? count : 0),
                     *posed = g_new(float, given ? count : 0);
    g_autofree float *uvs = gather_uvs(primitive, needs, 0, found),
                     *second_uvs = gather_uvs(primitive, needs, 1, found);
    affine world = scene_deform(pose, placement->node, primitive, positions, normals, posed);

    drw_mesh_desc desc = describe(primitive, positions, normals, uvs, second_uvs);
    g_autofree drw_tangent *tangents = make_tangents(primitive, &desc, needs, posed);
    g_autofree float *smooth_normals = make_smooth_normals(primitive, needs, positions);
    desc.tangents = tangents;
    desc.smooth_normals = smooth_normals;
    drw_mesh_deform(mesh, &desc);
    return world;
}
