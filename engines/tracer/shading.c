/* What paths find at a batch of surfaces: emission, and how those scatter. */
#include "engines/tracer/shading.h"

static inline receiver describe(const bsdf *scattering, vec position, vec to_eye)
{
    const float *chances = scattering->chances;
    float through = chances[LOBE_FROSTED] + chances[LOBE_GLASS];
    vec normal = scattering->axes.z;
    return (receiver){position,
                      normal,
                      normal * (2 * dot(normal, to_eye)) - to_eye,
                      chances[LOBE_DIFFUSE] + chances[LOBE_COAT] + through,
                      chances[LOBE_GLOSS],
                      most(scattering->base.facets.squared, 0.002F),
                      through > 0 ? -1 : 1};
}

/* False if the path ends here. One of glTF's unlit surfaces shows its colour to the eye and in mirrors, and to all else
 * is diffuse. */
static inline bool meet_surface(wave *all, uint32_t index, shading *self)
{
    const stage *shown = all->stage;
    path *current = self->path = &all->visitors[index];
    self->hit = &all->visited.hits[index];
    self->point = &all->visited.points[index];
    self->material = &all->visited.materials[index];
    const instance_traits *traits = &shown->geometry.traits[self->hit->instance];
    vec position = context_place(&shown->ctx, self->point->position),
        emission = clamped(vec_from(self->material->emission), 1e20F);
    if (traits->emits && largest(emission) > 0)
        emission *= lights_weigh_emitter(&shown->lights, &current->from, self->hit, self->point, position);
    if (traits->unlit && (traits->emits || !current->diffused)) {
        path_add_light(current, emission);
        if (current->surfaces == 0)
            current->passes[ALBEDO] += current->throughput * clamped(vec_from(self->material->base_color), 1);
        return false;
    }
    if (traits->unlit) {
        self->material->specular = 0;
        for (int i = 0; i < 3; i++)
            self->material->normal[i] = self->point->face_normal[i];
    }
    self->emission = traits->emits ? emission : (vec){0};
    self->from.to.position = position;
    return true;
}

/* False if the path has had its last bounce. */
static inline bool take_in_surface(const stage *shown, shading *self)
{
    path *current = self->path;
    if (largest(self->emission) > 0)
        path_add_light(current, self->emission * (current->bounces ? 1 : self->scattering.uncoated));
    if (current->surfaces == 0)
        current->passes[ALBEDO] += current->throughput * self->scattering.albedo;
    self->from.to = describe(&self->scattering, self->from.to.position, -vec_from(self->hit->direction));
    return current->bounces <= shown->bounces;
}

HOT void wave_shade(wave *self)
{
    shading all[BATCH_SIZE];
    group met = {0}, lit = {0};
    for (uint32_t i = 0; i < self->visited.count; i++)
        admit(&met, &all[i], meet_surface(self, i, &all[i]));
    self->visited.count = 0;
    EACH (each, met)
        bsdf_make(&each->scattering, self->stage->tables, each->material, -vec_from(each->hit->direction),
                  each->point->front);
    EACH (each, met)
        admit(&lit, each, take_in_surface(self->stage, each));
    shade_direct_light(self, &lit);
    shade_scatter(self, &lit);
}
