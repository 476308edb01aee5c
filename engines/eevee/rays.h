/* Traces rays through the scene, with its cut-outs, its glass and the objects that some kinds of ray ignore. */
#ifndef EEVEE_RAYS_H
#define EEVEE_RAYS_H

#include "engines/eevee/lit_scene.h"

enum {
    RAY_FROM_CAMERA = 1 << 0,   /* It ignores what is hidden from the camera. */
    RAY_FROM_CATCHER = 1 << 1,  /* It ignores shadow catchers. */
    RAY_FINDS_BLENDED = 1 << 2, /* It stops at any surface with some alpha. Others stop there with that probability. */
};

typedef struct {
    vec origin, direction;
    vec transmittance; /* The result of rays_occlude. */
    float end;
    uint32_t flags;
    uint32_t seed; /* For ray_intersect. It decides at which blended surfaces the ray stops. */
} ray;

/* A place on a surface that rays leave from. */
typedef struct {
    vec position;
    vec face_normal; /* On the side that is seen. */
    vec lift;        /* Up to the smooth surface that the vertices' normals describe. */
    float clearance; /* How far off the surface a ray must start so as not to hit it through rounding. */
    uint32_t instance;
} ray_source;

/* Only errors along the normal matter, so a ground of any width needs little clearance. */
static inline ray_source ray_source_at(const lit_scene *scene, uint32_t instance, const gesso_point *point)
{
    const float relative_error = 2e-6F;   /* About 16 units in the last place. */
    const float tangential_share = 0.02F; /* For the error in the normal itself. */
    vec position = context_place(&scene->ctx, point->position);
    vec normal = vec_from(point->face_normal);
    vec magnitudes = absolute(position) + traits_of(scene, instance)->half_size;
    float clearance = relative_error * dot(absolute(normal) + tangential_share, magnitudes);
    return (ray_source){position, normal, vec_from(point->lift), clearance, instance};
}

/*
 * A ray that leaves a surface, or goes through it if `transmitted`. One that grazes a curved mesh starts on the smooth
 * surface, so that the facets cast no shadows: Hanika, "Hacking the Shadow Terminator", 2021. That lift fades out as
 * the ray's cosine rises from 1/8 to 1/4.
 */
static inline void ray_start(ray *self, const ray_source *source, vec direction, bool transmitted)
{
    vec offset = source->face_normal * source->clearance;
    float grazing = clamp(2 - 8 * dot(source->face_normal, direction), 0, 1);
    self->origin = transmitted ? source->position - offset : source->position + offset + source->lift * grazing;
    self->direction = direction;
    self->end = INFINITY;
    self->flags = 0;
}

/* Its x and y are the radii of a ring on the surface, whose points have the variance of the pixel filter. */
static inline basis footprint_ring(const ray_source *source, vec to_eye, float pixel_width)
{
    const float max_stretch = 4; /* At a grazing angle. */
    float radius = 0.59F * pixel_width;
    vec normal = source->face_normal;
    vec across = cross(normal, to_eye);
    across = dot(across, across) > 1e-6F ? unit(across) : basis_around(normal).x;
    float stretch = 1 / most(dot(normal, to_eye), 1 / max_stretch);
    return (basis){across * radius, cross(normal, across) * (radius * stretch)};
}

/* Sets each ray's transmittance. `coherent` says that neighbours in the array run close together. */
void rays_occlude(const lit_scene *scene, ray *rays, uint32_t count, bool coherent);

/* Finds a ray's nearest hit, and sets its `end` to the distance. The hit's width is left at zero. */
bool ray_intersect(const lit_scene *scene, ray *self, gesso_hit *hit);

/* The alpha at a hit, as rays find it: without filtering. */
float ray_opacity_at(const lit_scene *scene, const gesso_hit *hit);

/* The absorption coefficient of a material's volume, as KHR_materials_volume defines it. */
vec volume_absorption(const gesso_material *material);

/* What is left after so many metres in such a volume, by the Beer-Lambert law. */
vec volume_transmittance(vec absorption, float distance);

#endif
