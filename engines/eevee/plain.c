#include "engines/eevee/plain.h"

#include "engines/eevee/plain_lobes.h"

bool is_plain(const lit_scene *scene, const gesso_material *material, const instance_traits *traits)
{
    const uint32_t others =
        GESSO_MATERIAL_UNLIT | GESSO_MATERIAL_SHEEN | GESSO_MATERIAL_TRANSMISSION | BSDF_EXTRA_FEATURES;
    float smoothest =
        material->clearcoat > 0 ? least(material->roughness, material->clearcoat_roughness) : material->roughness;
    return !(traits->features & others) && !traits->catcher &&
           (smoothest >= BLURRED_ROUGHNESS || !scene->quality.reflections);
}

/* The sky
 * -------------------------------------------------------------------------------------------------------------- */

WIDE floats3 look_up_levels(const vec *map, ints level, floats across, floats down)
{
    const map_level rest = map_level_at(MAP_FINE_LEVELS);
    ints side = (ints){0} + rest.side;
    ints first = rest.first + (level - MAP_FINE_LEVELS) * (rest.side * rest.side);
    for (int fine = 0; fine < MAP_FINE_LEVELS; fine++) {
        side = LANES_SELECT(level == fine, (ints){0} + map_level_at(fine).side, side);
        first = LANES_SELECT(level == fine, (ints){0} + map_level_at(fine).first, first);
    }
    floats last = floats_from(side - 1);
    return interpolate_grid(map, first, side, across * last, down * last);
}

/* As sky_radiance. */
WIDE floats3 sky_radiances(const lit_scene *scene, floats3 direction, floats roughness)
{
    const environment *world = &scene->environment;
    if (!scene->has_sky || world->is_uniform)
        return floats3_of(scene->has_sky ? world->color : (vec){0});
    floats x = direction.x * world->cos_rotation - direction.z * world->sin_rotation;
    floats z = direction.z * world->cos_rotation + direction.x * world->sin_rotation;
    floats scale = 0.5F / at_least(floats_abs(x) + floats_abs(direction.y) + floats_abs(z), 1e-20F);
    floats fold = at_least(-direction.y, 0);
    floats across = at_most(at_least((x + with_sign(fold, x)) * scale + 0.5F, 0), 0.999999F);
    floats down = at_most(at_least((z + with_sign(fold, z)) * scale + 0.5F, 0), 0.999999F);

    floats depth = saturate(roughness) * (MAP_LEVELS - 1);
    ints level = ints_from(depth);
    ints is_between = depth > floats_from(level);
    floats3 radiance = look_up_levels(world->sky->map, level, across, down);
    if (any_lane(is_between))
        radiance = lerp3(radiance, look_up_levels(world->sky->map, level - is_between, across, down),
                         depth - floats_from(level));
    return mul3(radiance, floats3_of(world->color));
}

/* Probes
 * --------------------------------------------------------------------------------------------------------------- */

/* The lobes that look for probes. */
typedef struct {
    lobe_kind kind;
    floats x, y;        /* In cells. */
    ints columns, rows; /* Of the cells whose centres are next above those. */
    floats3 position, axis;
    floats alpha;
} probe_query;

/* As probe_light, and the sum of the weights. */
typedef struct {
    floats3 sky, open_sky;
    floats4 fill, bounce;
    floats total;
} probe_sums;

WIDE void add_probe(probe_sums *sums, const probe_query *query, const probe_site *site, const probe_light *light,
                    floats cell_weight)
{
    floats height = dot3(sub3(query->position, floats3_of(site->position)), floats3_of(site->plane));
    floats widening = (query->alpha - site->alpha) * site->per_alpha;
    floats lobe_distance = 1 + (1 - dot3(query->axis, floats3_of(site->axis))) * site->per_cosine + widening * widening;
    floats both = (1 + height * height) * lobe_distance;
    floats weight = floats_where(cell_weight > 0, cell_weight * site->weight / (both * both * lobe_distance));
    sums->sky = step3(sums->sky, floats3_of(light->sky), weight);
    sums->open_sky = step3(sums->open_sky, floats3_of(light->open_sky), weight);
    sums->fill =
        (floats4){step3(sums->fill.xyz, floats3_of(light->fill), weight), sums->fill.w + light->fill[3] * weight};
    sums->bounce = (floats4){step3(sums->bounce.xyz, floats3_of(light->bounce), weight),
                             sums->bounce.w + light->bounce[3] * weight};
    sums->total += weight;
}

/* The cells from `from` to below `to`, along one axis, that lie within `radius` of some wanted lane. */
typedef struct {
    int from, to;
} cell_range;

WIDE cell_range cells_near(ints next_cells, unsigned wanted, int radius, uint32_t count)
{
    int low = INT32_MAX;
    int high = 0;
    for (; wanted; wanted &= wanted - 1) {
        int own = next_cells[__builtin_ctz(wanted)];
        low = own < low ? own : low;
        high = own > high ? own : high;
    }
    return (cell_range){low > radius ? low - radius : 0, high + radius < (int)count ? high + radius : (int)count};
}

/* Adds the probes under a tent around each lane, times that lane's `factor`. Neighbours share nearly all of them. */
WIDE void gather_probes(const probe_grid *grid, const probe_query *query, int radius, floats factor, probe_sums *sums)
{
    unsigned wanted = LANES_BITS(factor > 0);
    cell_range lines = cells_near(query->rows, wanted, radius, grid->cells.counts[1]);
    cell_range columns = cells_near(query->columns, wanted, radius, grid->cells.counts[0]);
    for (int line = lines.from; line < lines.to; line++) {
        const probe_row *row = &grid->rows[line][query->kind];
        floats row_weight = factor * at_least((float)radius - floats_abs((float)line - query->y), 0);
        for (int column = columns.from; column < columns.to; column++) {
            floats cell_weight = row_weight * at_least((float)radius - floats_abs((float)column - query->x), 0);
            uint32_t end = any_lane(cell_weight > 0) ? row->starts[column + 1] : 0;
            for (uint32_t n = row->starts[column]; n < end; n++)
                add_probe(sums, query, (const probe_site *)row->sites.items + n,
                          &((const probe_signal *)row->signals.items)[n].light, cell_weight);
        }
    }
}

typedef struct {
    floats3 sky_ratio, fill_ratio, bounce;
    ints needs_own_probe;
} probe_means;

/* As probes_look_up, for the lanes that have some demand. */
WIDE probe_means look_up_probes(const probe_grid *grid, const probe_query *query, floats demand)
{
    probe_sums sums = {0};
    floats factor = floats_where(demand > 0, floats_of(1));
    for (int radius = 1; radius <= 2 && any_lane(factor > 0); radius++) {
        gather_probes(grid, query, radius, factor, &sums);
        factor *= WIDER_PROBES_WEIGHT * at_least(1 - sums.total * (1 / ENOUGH_PROBE_WEIGHT), 0);
    }
    const float prior = 1e-30F;
    return (probe_means){{(sums.sky.x + prior) / (sums.open_sky.x + prior),
                          (sums.sky.y + prior) / (sums.open_sky.y + prior),
                          (sums.sky.z + prior) / (sums.open_sky.z + prior)},
                         scale3(add3(sums.fill.xyz, grey3(floats_of(prior))), 1 / (sums.fill.w + prior)),
                         scale3(sums.bounce.xyz, 1 / (sums.bounce.w + prior)),
                         ~(sums.total > TOO_LITTLE_PROBE_WEIGHT) &
                             (demand > floats_where(sums.total > 0, floats_of(NOTICEABLE_DEMAND)))};
}

/* As probes_demand, for the diffuse lobe. */
WIDE floats diffuse_demand(const lit_scene *scene, const plain_lobes *at)
{
    floats demand = largest3(at->diffuse);
    for (const glossy_layer *each = at->layers; each < at->layers + at->layer_count; each++)
        demand += largest3(each->ggx.albedo) * (1 - each->own_probes * (float)!scene->lights.may_fill);
    return demand * at->weight;
}

typedef struct {
    floats3 reflected, fill_ratio;
    ints needs_own_probe;
} indirect_lanes;

/* As gather_indirect. */
WIDE indirect_lanes find_indirect(const lit_scene *scene, const probe_grid *grid, const plain_surfaces *surfaces,
                                  const plain_lobes *at)
{
    probe_query query = {.kind = DIFFUSE_LOBE,
                         .x = (floats_from(surfaces->x - grid->cells.start[0]) + 0.5F) * grid->cells_per_pixel - 0.5F,
                         .y = (floats_from(surfaces->y - grid->cells.start[1]) + 0.5F) * grid->cells_per_pixel - 0.5F,
                         .position = at->position,
                         .axis = at->layers[SPECULAR_LAYER].ggx.normal,
                         .alpha = floats_of(1)};
    query.columns = ints_from(query.x + 1);
    query.rows = ints_from(query.y + 1);
    probe_means diffuse = look_up_probes(grid, &query, diffuse_demand(scene, at));
    floats mean = sum3(diffuse.sky_ratio) * (1.0F / 3);
    diffuse.sky_ratio =
        scale3(diffuse.sky_ratio, floats_select(mean > at->occlusion, at->occlusion / mean, floats_of(1)));
    floats3 radiance = add3(mul3(sky_radiances(scene, query.axis, floats_of(1)), diffuse.sky_ratio), diffuse.bounce);
    indirect_lanes sums = {mul3(at->diffuse, radiance), diffuse.fill_ratio, diffuse.needs_own_probe};

    query.kind = GLOSSY_LOBE;
    for (const glossy_layer *each = at->layers; each < at->layers + at->layer_count; each++) {
        floats3 sky = sky_radiances(scene, each->axis, each->roughness);
        radiance = add3(mul3(sky, diffuse.sky_ratio), diffuse.bounce);
        floats demand = at->weight * largest3(each->ggx.albedo) * each->own_probes;
        if (any_lane(demand > 0)) {
            query.axis = each->axis;
            query.alpha = each->ggx.alpha;
            probe_means own = look_up_probes(grid, &query, demand);
            radiance = lerp3(radiance, add3(mul3(sky, own.sky_ratio), own.bounce), each->own_probes);
            sums.needs_own_probe |= own.needs_own_probe;
        }
        sums.reflected = add3(sums.reflected, mul3(each->ggx.albedo, radiance));
    }
    return sums;
}

/* Lights
 * --------------------------------------------------------------------------------------------------------------- */

typedef struct {
    floats3 direction;
    floats sine, falloff;
} incident_lanes;

/* As light_at, for a light that is not flat. */
WIDE incident_lanes light_at_points(const light_source *source, floats3 points)
{
    if (source->kind == GESSO_DIRECTIONAL)
        return (incident_lanes){floats3_of(-source->direction), floats_of(source->radius), floats_of(1)};
    floats3 offset = sub3(floats3_of(source->position), points);
    floats squared = at_least(dot3(offset, offset), 1e-12F);
    floats inverse_distance = 1 / floats_sqrt(squared);
    floats3 direction = scale3(offset, inverse_distance);
    floats range_used = squared * source->inverse_range_squared;
    floats cone = saturate(source->cone_offset - dot3(direction, floats3_of(source->direction)) * source->cone_scale);
    floats fading = at_least(1 - range_used * range_used, 0) * cone * cone;
    return (incident_lanes){direction, source->radius * inverse_distance, fading * inverse_distance * inverse_distance};
}

static inline uint16_t light_index(const light_list *list, uint32_t place)
{
    return list->packets[place / PACKET_LIGHTS].indices[place % PACKET_LIGHTS];
}

static inline uint32_t light_count(const light_list *list)
{
    return list->count ? (list->count - 1) * PACKET_LIGHTS + list->packets[list->count - 1].count : 0;
}

/* As light_list_total. */
WIDE floats total_irradiance(const light_set *all, const light_list *list, floats3 points)
{
    floats total = {0};
    for (uint32_t i = 0; all->count > FEW_LIGHTS && i < light_count(list); i++) {
        const light_source *source = &all->all[light_index(list, i)];
        total += brightness(source->color) * light_at_points(source, points).falloff;
    }
    return total;
}

/* As light_key_share. */
WIDE floats key_shares(floats own, floats sine, floats total)
{
    floats strength = floats_select(total > 0, saturate(FAINTEST_KEY * own / total - 1), floats_of(1));
    return strength * (1 - saturate((sine - NARROW_SINE) * (1 / (WIDE_SINE - NARROW_SINE))));
}

WIDE ints linked_lanes(const lit_scene *scene, const plain_surfaces *surfaces, const light_source *source)
{
    ints linked = ~(ints){0};
    for (size_t lane = 0; source->link && lane < LANES; lane++) {
        uint32_t instance = ((const receiver *)surfaces->receivers[lane])->place.instance;
        linked[lane] = light_is_linked(source, traits_of(scene, instance)->light_links) ? -1 : 0;
    }
    return linked;
}

WIDE void queue_shadows(shadow_queue *queue, uint32_t light, const plain_surfaces *surfaces, unsigned lanes,
                        floats3 reflected, floats sine)
{
    quad lights[LANES];
    store3(lights, reflected);
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        shadow_queue_add(queue, light, shadow_query_for(queue, surfaces->receiver_indices[lane]), lights[lane],
                         sine[lane], false);
    }
}

/* As direct_gather, for the lanes that are `wanted`. Returns the light of all but the key lights. */
WIDE floats3 find_direct(const lit_scene *scene, const light_list *list, const plain_surfaces *surfaces,
                         const plain_lobes *at, ints wanted, floats3 fill_ratio, shadow_queue *queue)
{
    floats total = total_irradiance(&scene->lights, list, at->position);
    floats3 sum = {0};
    for (uint32_t i = 0; i < light_count(list); i++) {
        const light_source *source = &scene->lights.all[light_index(list, i)];
        incident_lanes incident = light_at_points(source, at->position);
        floats cosine = dot3(incident.direction, at->layers[SPECULAR_LAYER].ggx.normal);
        ints is_lit =
            wanted & (cosine > -incident.sine) & (incident.falloff > 0) & linked_lanes(scene, surfaces, source);
        if (!any_lane(is_lit))
            continue;
        floats3 value = scale3(at->diffuse, at_least(cosine, 0) * (1 / PI));
        for (const glossy_layer *each = at->layers; each < at->layers + at->layer_count; each++)
            value = add3(value, glossy_value(&each->ggx, at->to_eye, incident.direction, incident.sine));
        floats3 reflected = scale3(mul3(value, floats3_of(source->color)), floats_where(is_lit, incident.falloff));
        if (!source->casts_shadow) {
            sum = add3(sum, reflected);
            continue;
        }
        floats key_share = floats_of(1);
        if (scene->lights.may_fill) {
            key_share = key_shares(brightness(source->color) * incident.falloff, incident.sine, total);
            sum = step3(sum, mul3(reflected, fill_ratio), 1 - key_share);
        }
        queue_shadows(queue, light_index(list, i), surfaces, LANES_BITS(is_lit & (key_share > 0)),
                      scale3(reflected, key_share), incident.sine);
    }
    return sum;
}

HOT void plain_shade(const lit_scene *scene, const probe_grid *probes, const light_list *lights,
                     const plain_surfaces *surfaces, shadow_queue *queue, plain_results *results)
{
    plain_lobes at;
    plain_lobes_make(&at, scene, surfaces);
    indirect_lanes indirect = find_indirect(scene, probes, surfaces, &at);
    ints wanted = (LANE_NUMBERS < (int32_t)surfaces->count) & ~indirect.needs_own_probe;
    floats3 direct = find_direct(scene, lights, surfaces, &at, wanted, indirect.fill_ratio, queue);

    floats3 albedo = at.diffuse;
    for (int i = 0; i < at.layer_count; i++)
        albedo = add3(albedo, at.layers[i].ggx.albedo);
    store3(results->light, add3(indirect.reflected, direct));
    store3(results->emission, scene->world_and_emitters ? at.emission : (floats3){0});
    store3(results->albedo, albedo);
    results->left_out = LANES_BITS(indirect.needs_own_probe);
}
