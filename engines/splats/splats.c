/*
 * Splats: draws 3D Gaussian splats, among meshes that a base engine has drawn. Each frame projects the splats, sorts
 * them and blends them on the processor, and keeps nothing. It uses only the public headers, as any plugin may.
 */
#include "engines/splats/blending.h"

#include <gesso/tools.h>
#include <stdio.h>
#include <stdlib.h>

GESSO_EMBED(compose_glsl, "engines/splats/compose.glsl");

/* In one frame, with each copy of a file counted. */
enum { MAX_SPLATS = 1 << 28 };

static const gesso_param params[] = {
    {.name = "degree",
     .type = GESSO_INT,
     .initial = "3",
     .max = 3,
     .scopes = GESSO_SCOPE_OBJECT,
     .help = "The highest degree of spherical harmonics that is used. With 0, colours don't depend on the view."},
    {.name = "size",
     .type = GESSO_FLOAT,
     .initial = "1",
     .max = 100,
     .scopes = GESSO_SCOPE_OBJECT,
     .help = "Scales each splat about its own centre."},
    {.name = "antialiased",
     .type = GESSO_BOOL,
     .scopes = GESSO_SCOPE_OBJECT,
     .help = "Fade splats that are smaller than a pixel. Set it for a file that was trained that way."},
    {0},
};

enum { COMPOSE };

static const gesso_shader_desc shaders[] = {
    [COMPOSE] = {.name = "compose",
                 .kind = GESSO_SHADER_FULLSCREEN,
                 .fragment = &compose_glsl,
                 .inputs = (const gesso_variable[]){{"colors", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"factors", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"base", GESSO_IMAGE, GESSO_NEAREST},
                                                    {"weighs_background", GESSO_BOOL},
                                                    {0}}},
    {0},
};

typedef struct {
    const gesso_drw *drw;
    const gesso_scene *scene;
    const gesso_tools *tools;
} splats;

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    splats *self = instance;
    *self =
        (splats){host->table(host, GESSO_DRW, GESSO_DRW_VERSION), host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION),
                 host->table(host, GESSO_TOOLS, GESSO_TOOLS_VERSION)};
    return self->drw && self->scene && self->tools ? NULL : "the host lacks a table of this version";
}

/* It fails the frame, and returns 0, if a cloud lacks an attribute or there are too many. */
static size_t count_splats(const splats *self, gesso_frame *frame)
{
    size_t count = 0;
    char reason[128] = "";
    gesso_instance instance;
    for (uint32_t i = 0; !*reason && self->scene->instance(frame, i, &instance); i++) {
        cloud found = {0};
        const char *missing = instance.is_claimed ? cloud_find(&found, self->scene, frame, i, 0) : NULL;
        count += found.count;
        if (missing)
            snprintf(reason, sizeof reason, "points that have f_dc_0 are Gaussian splats, but these lack %s", missing);
        else if (count > MAX_SPLATS)
            snprintf(reason, sizeof reason, "the frame has more than %d splats", MAX_SPLATS);
    }
    if (*reason)
        self->drw->fail(frame, reason);
    return *reason ? 0 : count;
}

/* `work` has the camera and the arrays. */
static void project_clouds(const splats *self, gesso_frame *frame, projection work)
{
    enum { GRAIN = 4096 };
    const gesso_scene *scene = self->scene;
    gesso_instance instance;
    gesso_mesh mesh;
    for (uint32_t i = 0; scene->instance(frame, i, &instance); i++) {
        if (!instance.is_claimed || !scene->mesh(frame, instance.mesh, &mesh))
            continue;
        cloud_find(&work.cloud, scene, frame, i, (int)scene->param(frame, i, "degree"));
        work.view_from_cloud = camera_view_from(work.camera, (const double(*)[4])instance.transform, mesh.center);
        work.instance = i;
        work.holdout = instance.holdout;
        work.size = (float)scene->param(frame, i, "size");
        work.antialiased = scene->param(frame, i, "antialiased") != 0;
        self->tools->parallel_for(work.cloud.count, GRAIN, project_splats, &work);
        work.first += work.cloud.count;
    }
}

static void compose(const gesso_drw *drw, gesso_frame *frame, const blending *blended)
{
    uint32_t width = blended->info->width;
    uint32_t height = blended->info->height;
    gesso_texture colors =
        drw->create_texture(frame, &(gesso_texture_desc){GESSO_RGBA32F, width, height, blended->colors});
    gesso_texture factors =
        drw->create_texture(frame, &(gesso_texture_desc){GESSO_RG32F, width, height, blended->factors});
    int32_t weighs_background = true;
    const gesso_input *inputs = GESSO_INPUTS({"colors", .texture = colors}, {"factors", .texture = factors},
                                             {"base", .texture = drw->base_texture(frame, "color")},
                                             {"weighs_background", GESSO_BOOL, &weighs_background});
    drw->draw_background(frame, GESSO_BACKGROUND_WHOLE);
    drw->draw_fullscreen(frame, COMPOSE, GESSO_BLEND_MULTIPLY, inputs);
    weighs_background = false;
    drw->draw_fullscreen(frame, COMPOSE, GESSO_BLEND_ADD, inputs);
    drw->free_texture(frame, colors);
    drw->free_texture(frame, factors);
}

static void view_realtime(void *instance, gesso_frame *frame)
{
    const splats *self = instance;
    const gesso_frame_info *info = self->drw->info(frame);
    const camera lens = camera_of(info);
    size_t count = count_splats(self, frame);
    size_t pixels = (size_t)info->width * info->height;
    footprint *footprints = calloc(count + 1, sizeof *footprints);
    splat_key *keys = calloc(count + 1, sizeof *keys);
    splat_key *scratch = calloc(count + 1, sizeof *keys);
    occluder *occluders = find_occluders(self->drw, self->scene, frame, &lens);
    blending work = {self->drw,
                     frame,
                     info,
                     footprints,
                     keys,
                     .occluders = occluders,
                     .colors = calloc(pixels, sizeof *work.colors),
                     .factors = calloc(pixels, sizeof *work.factors)};
    work.is_out_of_memory = !footprints || !keys || !scratch || !occluders || !work.colors || !work.factors;
    if (!work.is_out_of_memory) {
        if (count > 0)
            project_clouds(self, frame, (projection){&lens, .footprints = footprints, .keys = keys});
        work.key_count = sort_keys(keys, scratch, count);
    }
    free(scratch);
    if (!work.is_out_of_memory)
        self->tools->parallel_for((info->height + BAND_ROWS - 1) / BAND_ROWS, 1, blend_bands, &work);
    free(footprints);
    free(keys);
    free(occluders);
    if (work.is_out_of_memory)
        self->drw->fail(frame, "there is not enough memory");
    else
        compose(self->drw, frame, &work);
    free(work.colors);
    free(work.factors);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const char *const base_passes[] = {"depth", NULL};
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "splats",
        .flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_CLEAR_BASE,
        .params = params,
        .shaders = shaders,
        .reach_pixels = 1,
        .claims = "f_dc_0",
        .base = "eevee",
        .base_passes = base_passes,
        .instance_size = sizeof(splats),
        .create = create,
        .view_realtime = view_realtime,
    };
    (void)host;
    (void)manifest;
    return &engine;
}
