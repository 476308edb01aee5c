#include "drw/shadows.h"

#include "base/parallel.h"
#include "drw/call.h"
#include "drw/cpu/depth.h"
#include "drw/raster.h"
#include "drw/visibility.h"

/* Views are culled and drawn so many at a time, which bounds the memory of their spans. */
enum { BATCH = 48 };

struct drw_shadows {
    drw_texture *atlas;
    GHashTable *drawn; /* From the digest of a view to its `movers`. */
};

/* What a view last saw of the instances that may change. */
typedef struct {
    char digest[33];
    rect texels;
} movers;

typedef struct {
    drw_canvas *canvas;
    GHashTable *drawn;
    vec3 origin;
    drw_cull_rules rules;
    GArray *changing; /* The instances that may differ between frames, */
    GArray *tinted;   /* and those of glass that stops some light. */
    const drw_shadow_view *views;
    char *digests[BATCH];
    movers *seen[BATCH];
    cpu_depth_map maps[BATCH]; /* With no spans, it is up to date. */
} update;

drw_shadows *drw_shadows_new(drw_texture *atlas)
{
    return g_memdup2(&(drw_shadows){atlas, g_hash_table_new(g_str_hash, g_str_equal)}, sizeof(drw_shadows));
}

void drw_shadows_free(drw_shadows *self)
{
    g_hash_table_unref(self->drawn);
    g_free(self);
}

static bool is_tinted(const drw_geometry *geometry, uint32_t index)
{
    return geometry->materials && drw_material_of(geometry, index)->code[DRW_GLASS_CODE].key;
}

/* Whether an instance's shape may change where its transform doesn't. */
static bool is_timed(const drw_canvas *canvas, uint32_t index)
{
    const drw_instance *instance = &canvas->geometry->instances[index];
    return canvas->desc.shape.position || canvas->desc.shape.coverage ||
           (instance->animated && instance->mesh->sources) ||
           ((drw_opacity_of(canvas->geometry, index) != DRW_OPAQUE || is_tinted(canvas->geometry, index)) &&
            drw_material_of(canvas->geometry, index)->timed);
}

static void cull_among(const update *self, const GArray *instances, const drw_view *view, GArray *spans)
{
    drw_cull_rules rules = self->rules;
    rules.instances = (const uint32_t *)(void *)instances->data;
    rules.instance_count = instances->len;
    rules.ignored = 0;
    g_array_set_size(spans, 0);
    if (instances->len)
        drw_cull(self->canvas->geometry, view, &rules, spans);
}

static char *digest_view(const update *self, const cpu_depth_map *map)
{
    const drw_view *view = &map->view;
    const drw_plane settings[] = {view->x, view->y, view->z, view->w, {self->origin, self->rules.ignored}};
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(digest, (const guchar *)settings, sizeof settings);
    g_checksum_update(digest, (const guchar *)&map->tile, sizeof map->tile);
    return g_strdup(g_checksum_get_string(digest));
}

static movers *find_movers(const update *self, const drw_view *view, GArray *spans)
{
    movers *found = g_new0(movers, 1);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    cull_among(self, self->changing, view, spans);
    for (const drw_span *span = (void *)spans->data, *end = span + spans->len; span < end; span++) {
        found->texels = rect_union(found->texels, span->pixels);
        if (span + 1 < end && span[1].instance == span->instance)
            continue;
        const double which[] = {span->instance,
                                is_timed(self->canvas, span->instance) ? self->canvas->uniforms.time : 0};
        g_checksum_update(digest, (const guchar *)which, sizeof which);
        affine placed = drw_placement_of(self->canvas->geometry, span->instance);
        g_checksum_update(digest, (const guchar *)&placed, sizeof placed);
    }
    g_strlcpy(found->digest, g_checksum_get_string(digest), sizeof found->digest);
    return found;
}

static void inspect(void *data, size_t index, size_t end G_GNUC_UNUSED)
{
    update *self = data;
    const drw_shadow_view *given = &self->views[index];
    cpu_depth_map *map = &self->maps[index];
    *map = (cpu_depth_map){drw_view_new(&given->camera, rect_width(given->tile), rect_height(given->tile)), given->tile,
                           g_array_sized_new(false, false, sizeof(drw_span), 1)};
    const movers *before = g_hash_table_lookup(self->drawn, self->digests[index] = digest_view(self, map)),
                 *now = self->seen[index] = find_movers(self, &map->view, map->spans);
    map->stale = cpu_depth_pieces(&map->view, before ? rect_union(before->texels, now->texels)
                                                     : (rect){0, 0, map->view.width, map->view.height});
    if (before && g_str_equal(before->digest, now->digest))
        g_clear_pointer(&map->spans, g_array_unref);
    else
        drw_cull(self->canvas->geometry, &map->view, &self->rules, map->spans);
}

/* All of it, or what the processor has left. */
static bool draw_on_device(const update *self, drw_texture *atlas, const cpu_depth_map *map, bool all, GError **error)
{
    drw_canvas *canvas = self->canvas;
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(drw_span));
    for (const drw_span *span = (void *)map->spans->data, *end = span + map->spans->len; span < end; span++)
        if (!rect_is_empty(rect_intersect(span->pixels, map->stale)) &&
            (all || !drw_is_plain(canvas->geometry, span->instance)))
            g_array_append_val(spans, *span);
    drw_call call;
    drw_warp warp = DRW_NO_WARP;
    warp.offset[0] = map->tile.x0;
    warp.offset[1] = map->tile.y0;
    drw_call_init(&call, canvas, &(drw_pass){.target.depth = atlas});
    call.draw.viewport = map->tile;
    call.draw.scissor = rect_move(map->stale, map->tile.x0, map->tile.y0);
    call.draw.state = GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE | DRW_BOTH_SIDES;
    drw_view_set_uniforms(&map->view, &warp, map->tile, &call.uniforms);
    vec3_to_floats(self->origin, call.uniforms.origin);
    call.uniforms.round = 0;
    if (all)
        canvas->device->backend->clear(canvas->device, &call.draw.target, &call.draw.scissor, NULL);
    if (!drw_raster(canvas, spans, &call.draw, NULL, DRW_RUN_HITS, NULL, error))
        return false;
    cull_among(self, self->tinted, &map->view, spans);
    return drw_raster(canvas, spans, &call.draw, NULL, DRW_RUN_GLASS_HITS, NULL, error);
}

static uint32_t draw_batch(update *self, drw_texture *atlas, size_t count, GHashTable *drawn, GError **error)
{
    const drw_canvas *canvas = self->canvas;
    bool on_device = !drw_processor_may_raster(canvas);
    uint32_t stale = 0;
    parallel_for(count, 1, inspect, self);
    for (size_t i = 0; i < count; i++) {
        g_hash_table_replace(drawn, self->digests[i], self->seen[i]);
        if (self->maps[i].spans)
            self->maps[stale++] = self->maps[i];
    }
    if (stale && !on_device)
        cpu_draw_depth(canvas->geometry, self->maps, stale, atlas);
    for (size_t i = 0; i < stale; i++) {
        if (!*error)
            draw_on_device(self, atlas, &self->maps[i], on_device, error);
        g_array_unref(self->maps[i].spans);
    }
    return stale;
}

/* The geometry is placed around `origin` meanwhile, so that the frame's camera doesn't round any position. */
uint32_t drw_shadows_update(drw_shadows *self, drw_canvas *canvas, vec3 origin, bool through_glass, const GArray *views,
                            GError **error)
{
    g_autoptr(GArray) changing = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) tinted = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < canvas->geometry->instance_count; i++) {
        if (canvas->geometry->instances[i].animated || is_timed(canvas, i))
            g_array_append_val(changing, i);
        if (through_glass && is_tinted(canvas->geometry, i))
            g_array_append_val(tinted, i);
    }
    g_autoptr(GHashTable) before = self->drawn;
    self->drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    update work = {canvas, before, origin, drw_canvas_cull_rules(canvas), changing, tinted};
    work.rules.viewer = DRW_LIGHT_VIEW;
    work.rules.keep_backfaces = true;
    work.rules.ignored = through_glass ? GESSO_MATERIAL_TRANSMISSION : 0;

    uint32_t stale = 0;
    drw_geometry_place(canvas->geometry, origin);
    for (size_t first = 0; first < views->len && !*error; first += BATCH) {
        work.views = &g_array_index(views, drw_shadow_view, first);
        stale += draw_batch(&work, self->atlas, MIN(views->len - first, BATCH), self->drawn, error);
    }
    drw_geometry_place(canvas->geometry, canvas->origin);
    if (*error)
        g_hash_table_remove_all(self->drawn);
    return stale;
}
