/* An engine that delivers pixels itself: it casts rays at a ball in place of each object, and needs no device. */
#include <gesso/drw.h>
#include <gesso/film.h>
#include <math.h>

typedef struct {
    const gesso_drw *drw;
    const gesso_film *film;
    const gesso_scene *scene;
} balls;

typedef struct {
    uint32_t instance;
    float distance, light; /* The distance is infinite if the ray hits nothing. */
} hit;

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static hit cast(const balls *self, gesso_frame *frame, const gesso_ray *ray)
{
    const double *origin = self->drw->info(frame)->origin;
    hit nearest = {.distance = INFINITY};
    gesso_instance each;
    for (uint32_t i = 0; self->scene->instance(frame, i, &each); i++) {
        float to_center[3], reach[3];
        for (int k = 0; k < 3; k++) {
            const double *row = each.transform[k];
            to_center[k] = (float)(row[3] - origin[k]) - ray->origin[k];
            reach[k] =
                (float)(fabs(row[0]) * each.extent[0] + fabs(row[1]) * each.extent[1] + fabs(row[2]) * each.extent[2]);
        }
        float radius = (reach[0] + reach[1] + reach[2]) / 3, along = dot(to_center, ray->direction);
        float distance =
            along - sqrtf(radius * radius - dot(to_center, to_center) + along * along); /* NaN is a miss. */
        if (distance > ray->start && distance < nearest.distance)
            nearest = (hit){i, distance, 0.5F + 0.4F * (distance * ray->direction[1] - to_center[1]) / radius};
    }
    return nearest;
}

/* The first sample is at the pixel's centre. The rest follow multiples of two irrational numbers. */
static void add_sample(const balls *self, gesso_frame *frame, uint32_t x, uint32_t y, uint32_t sample)
{
    float u = fmodf(0.5F + 0.7548777F * (float)sample, 1), v = fmodf(0.5F + 0.5698403F * (float)sample, 1);
    gesso_ray ray;
    self->film->ray(frame, x, y, &(gesso_ray_choice){{u, v}, {0.5F, 0.5F}, 0.5F}, &ray);
    hit found = cast(self, frame, &ray);
    gesso_samples sum = {1, {found.light, found.light, found.light, 1}};
    if (isinf(found.distance))
        self->film->background(frame, y, ray.direction, sum.color);
    else
        self->film->add_matte(frame, x, y, found.instance, 1);
    if (sample == 0 && !isinf(found.distance))
        self->film->set_surface(frame, x, y, -found.distance * dot(ray.direction, self->drw->info(frame)->axes[2]),
                                NULL);
    self->film->add(frame, x, y, &sum);
}

static void view_draw(void *instance, gesso_frame *frame)
{
    const balls *self = instance;
    const gesso_frame_info *info = self->drw->info(frame);
    for (uint32_t sample = 0; sample < info->samples; sample++) {
        for (uint32_t y = 0; y < info->height; y++) {
            if (self->film->is_cancelled(frame))
                return;
            for (uint32_t x = 0; x < info->width; x++)
                add_sample(self, frame, x, y, sample);
        }
        if (info->interactive)
            self->film->show(frame, sample + 1);
    }
}

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    balls *self = instance;
    self->drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    self->film = host->table(host, GESSO_FILM, GESSO_FILM_VERSION);
    self->scene = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);
    return self->drw && self->film && self->scene ? NULL : "the host lacks a table of this version";
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_engine engine = {
        .abi_version = GESSO_ABI_VERSION,
        .name = "balls",
        .flags = GESSO_ENGINE_SCENE,
        .instance_size = sizeof(balls),
        .create = create,
        .view_draw = view_draw,
    };
    (void)host, (void)manifest;
    return &engine;
}
