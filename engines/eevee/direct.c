#include "engines/eevee/direct.h"

#include "engines/eevee/wide_lights.h"

/* Behind glass or in a mirror, a surface that adds less of a light's irradiance to its pixel sends no shadow ray. */
#define NEGLIGIBLE_REFLECTANCE 0.002F

static inline void widen(ggx *distribution, float sine, bool only_reflects)
{
    float alpha = sqrtf(least(distribution->alpha_squared + highlight_widening(sine), 1));
    *distribution = ggx_make(distribution->view, sqrtf(alpha), only_reflects);
}

__attribute__((noinline)) static vec widened_value(const bsdf *material, const incident_light *incident)
{
    bsdf widened = *material;
    widen(&widened.specular.ggx, incident->sine, true);
    if (material->probabilities[LOBE_COAT] > 0)
        widen(&widened.coat.ggx, incident->sine, true);
    if (material->probabilities[LOBE_GLASS] > 0)
        widen(&widened.glass.ggx, incident->sine, false);
    float pdf;
    return bsdf_value(&widened, incident->direction, &pdf);
}

static inline vec narrow_light_reflected(const incident_light *incident, const bsdf *material)
{
    float sharpest = material->specular.ggx.alpha;
    if (material->probabilities[LOBE_COAT] > 0)
        sharpest = least(sharpest, material->coat.ggx.alpha);
    float pdf;
    vec value = incident->sine > 0.5F * sharpest ? widened_value(material, incident)
                                                 : bsdf_value(material, incident->direction, &pdf);
    return value * incident->irradiance;
}

/* Only a smooth surface shows the outline of a round light that is just becoming wide. */
static inline float polygon_share(float sine, const surface *at)
{
    bool is_smooth = false;
    for (uint32_t i = 1; i < at->lobe_count; i++)
        is_smooth |= at->lobes[i].roughness < BLURRED_ROUGHNESS;
    return is_smooth ? light_wideness(sine) : clamp(sine * (1 / WIDE_SINE) - 1, 0, 1);
}

/* For any light and any surface. */
__attribute__((noinline)) static vec light_reflected(const light_source *source, const surface *at)
{
    const incident_light here = light_at(source, at->place.position);
    const incident_light *incident = &here;
    float as_polygon = light_is_flat(source) ? 1 : polygon_share(incident->sine, at);
    vec reflected = {0};
    if (as_polygon < 1)
        reflected = narrow_light_reflected(incident, &at->bsdf) * (1 - as_polygon);
    if (as_polygon > 0)
        reflected += wide_light_reflected(source, incident, at) * as_polygon;
    return clamped(reflected, MAX_RADIANCE);
}

static inline bool transmits(const surface *at)
{
    bool found = false;
    for (uint32_t i = 1; i < at->lobe_count; i++)
        found |= at->lobes[i].is_behind;
    return found;
}

/* One surface, while the lights are added to it. */
typedef struct {
    const lit_scene *scene;
    const surface *at;
    uint64_t links;
    float total; /* For light_key_share. */
    bool is_plain, is_translucent;
    shadow_query query; /* What the queries of all lights have in common. */
    shadow_queue *queue;
    direct_light sums;
} gathering;

static inline void add_packet(gathering *self, const light_packet *packet)
{
    const bsdf *material = &self->at->bsdf;
    incident_packet incident;
    reflection_packet plain;
    light_packet_at(packet, self->at->place.position, &incident);
    light_packet_reflect(&incident, material, self->at->to_eye, &plain);
    for (int i = 0; i < (int)packet->count; i++) {
        const light_source *source = &self->scene->lights.all[packet->indices[i]];
        float sine = incident.sine[i];
        float cosine = incident_cosine(&incident, i, material->axes.z);
        if (!(self->is_translucent || cosine > -sine) || !(incident.falloff[i] > 0) ||
            !light_is_linked(source, self->links))
            continue;
        vec reflected;
        if (self->is_plain && sine <= NARROW_SINE && !light_is_flat(source))
            reflected = (material->diffuse * plain.lambert[i] + material->specular.f0 * plain.of_f0[i] +
                         material->specular.f90 * plain.of_f90[i]) *
                        source->color * incident.falloff[i];
        else
            reflected = light_reflected(source, self->at);
        if (!source->casts_shadow) {
            self->sums.unshadowed += reflected;
            continue;
        }
        bool is_behind = self->is_translucent && cosine < 0;
        float key_share = light_key_share(packet->brightness[i] * incident.falloff[i], sine, self->total);
        if (brightness(reflected) * self->query.light[3] <
                NEGLIGIBLE_REFLECTANCE * packet->brightness[i] * incident.falloff[i] &&
            self->at->path.depth > 0)
            key_share = 0;
        self->sums.key += reflected * key_share;
        if (key_share < 1)
            self->sums.fill[is_behind] += reflected * (1 - key_share);
        if (key_share > 0)
            shadow_queue_add(self->queue, packet->indices[i], self->query, reflected * key_share, sine, is_behind);
    }
}

HOT direct_light direct_gather(const lit_scene *scene, const light_list *list, const surface *at,
                               uint32_t receiver_index, shadow_queue *queue)
{
    gathering self = {.scene = scene,
                      .at = at,
                      .links = traits_of(scene, at->place.instance)->light_links,
                      .total = light_list_total(list, &scene->lights, at->place.position),
                      .is_plain = bsdf_is_plain(&at->bsdf),
                      .is_translucent = transmits(at),
                      .query = shadow_query_for(queue, receiver_index),
                      .queue = queue};
    for (uint32_t i = 0; i < list->count; i++)
        add_packet(&self, &list->packets[i]);
    return self.sums;
}
