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
    float distance; /* Infinite if the ray hits nothing. */
    float grey;
} hit;

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The mean of the half sizes of the box around an instance. */
static float ball_radius(const gesso_instance *instance)
{
    const float *extent = instance->extent;
    float sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = instance->transform[axis];
        sum += (float)(fabs(row[0]) * extent[0] + fabs(row[1]) * extent[1] + fabs(row[2]) * extent[2]);
    }
    return sum / 3;
}

/* Finds the nearest ball along a ray. It is lighter the more its surface faces up. */
static hit cast(const balls *self, gesso_frame *frame, const gesso_ray *ray)
{
    const double *camera =
        self->drw->info(frame)->origin; /* Rays count from it, and instances from the world's origin. */
    hit nearest = {.distance = INFINITY};
    gesso_instance instance;
    for (uint32_t i = 0; self->scene->instance(frame, i, &instance); i++) {
        float to_center[3];
        for (int axis = 0; axis < 3; axis++)
            to_center[axis] = (float)(instance.transform[axis][3] - camera[axis]) - ray->origin[axis];
        float radius = ball_radius(&instance);
        float along = dot(to_center, ray->direction);
        float half_chord_squared = radius * radius - dot(to_center, to_center) + along * along;
        if (half_chord_squared < 0)
            continue;
        float distance = along - sqrtf(half_chord_squared);
        float above_center = distance * ray->direction[1] - to_center[1];
        if (distance > ray->start && distance < nearest.distance)
            nearest = (hit){i, distance, 0.5F + 0.4F * above_center / radius};
    }
    return nearest;
}

/* The first sample is at the pixel's centre. The rest follow Roberts's R2 sequence, which spreads them evenly. */
static void add_sample(const balls *self, gesso_frame *frame, uint32_t x, uint32_t y, uint32_t sample)
{
    float u = fmodf(0.5F + 0.7548777F * (float)sample, 1);
    float v = fmodf(0.5F + 0.5698403F * (float)sample, 1);
    gesso_ray ray;
    self->film->ray(frame, x, y, &(gesso_ray_choice){.filter = {u, v}, .lens = {0.5F, 0.5F}, .shutter = 0.5F}, &ray);
    hit found = cast(self, frame, &ray);
    gesso_samples sum = {.weight = 1, .color = {found.grey, found.grey, found.grey, 1}};
    if (isinf(found.distance))
        self->film->background(frame, y, ray.direction, sum.color);
    else
        self->film->add_matte(frame, x, y, found.instance, 1);
    if (sample == 0 && !isinf(found.distance)) {
        const float *camera_back = self->drw->info(frame)->axes[2];
        float depth = -found.distance * dot(ray.direction, camera_back);
        self->film->set_surface(frame, x, y, depth, NULL);
    }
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
    (void)host;
    (void)manifest;
    return &engine;
}
