/*
 * Eight lights side by side, so that a point is lit by all at once. The loops over them have no branches, and the
 * compiler turns each into vector instructions. light_at and bsdf_value define the results, for one light.
 */
#ifndef EEVEE_LIGHT_PACKET_H
#define EEVEE_LIGHT_PACKET_H

#include "engines/common/bsdf.h"

enum { PACKET_LIGHTS = 8 };

typedef float light_lanes[PACKET_LIGHTS];

/* The fields of light_source. A directional light is a lamp at a distance of 1 from every point. */
typedef struct {
    light_lanes position[3], direction[3], brightness;
    light_lanes is_local; /* 1, or 0 for a directional light. */
    light_lanes radius, area, inverse_range_squared, cone_scale, cone_offset;
    uint16_t indices[PACKET_LIGHTS]; /* Among the frame's lights. */
    uint32_t count;
} light_packet;

/* The fields of incident_light. */
typedef struct {
    light_lanes direction[3], sine;
    light_lanes falloff; /* Times the light's colour, the irradiance. */
} incident_packet;

static inline void light_packet_at(const light_packet *restrict self, vec point, incident_packet *restrict found)
{
    for (int i = 0; i < PACKET_LIGHTS; i++) {
        float x = self->position[0][i] - point[0] * self->is_local[i];
        float y = self->position[1][i] - point[1] * self->is_local[i];
        float z = self->position[2][i] - point[2] * self->is_local[i];
        float squared = most(x * x + y * y + z * z, 1e-12F);
        float inverse_distance = 1 / sqrtf(squared);
        float cosine =
            -(x * self->direction[0][i] + y * self->direction[1][i] + z * self->direction[2][i]) * inverse_distance;
        float range_used = squared * self->inverse_range_squared[i];
        float cone = clamp(self->cone_offset[i] + cosine * self->cone_scale[i], 0, 1);
        float fading = most(1 - range_used * range_used, 0) * cone * cone;
        float area = self->area[i];
        float radius = self->radius[i];
        float projected = area > 0 ? area * most(cosine, 0) : 1;
        float spread = area > 0 ? squared + area * (1 / PI) : most(squared, radius * radius);
        found->direction[0][i] = x * inverse_distance;
        found->direction[1][i] = y * inverse_distance;
        found->direction[2][i] = z * inverse_distance;
        found->sine[i] = least(radius * inverse_distance, 1);
        found->falloff[i] = fading * projected / spread;
    }
}

static inline float incident_cosine(const incident_packet *self, int lane, vec axis)
{
    return self->direction[0][lane] * axis[0] + self->direction[1][lane] * axis[1] + self->direction[2][lane] * axis[2];
}

#define HIGHLIGHT_WIDENING 0.125F /* A disc's variance, and reflection halves the angle. */

/* A light of this angular radius spreads a highlight as much as the result does, added to a squared alpha. */
static inline float highlight_widening(float sine)
{
    return HIGHLIGHT_WIDENING * sine * sine;
}

/* A BSDF times the cosine is `diffuse` times the first, plus f0 and f90 of its specular lobe times the others. */
typedef struct {
    light_lanes lambert, of_f0, of_f90;
} reflection_packet;

/* Whether a BSDF has nothing but those two lobes. */
static inline bool bsdf_is_plain(const bsdf *self)
{
    const float *present = self->probabilities;
    float others =
        present[LOBE_COAT] + present[LOBE_THIN_ROUGH] + present[LOBE_GLASS] + present[LOBE_DIFFUSE_TRANSMISSION];
    return others == 0 && self->sheen_inverse_alpha == 0 && !self->is_anisotropic;
}

static inline void light_packet_reflect(const incident_packet *restrict incident, const bsdf *restrict plain,
                                        vec to_eye, reflection_packet *restrict found)
{
    vec normal = plain->axes.z;
    float cos_view = plain->specular.ggx.view[2];
    float own_alpha_squared = plain->specular.ggx.alpha_squared;
    for (int i = 0; i < PACKET_LIGHTS; i++) {
        /* The half vector, times twice its cosine with the view. Its sine is exact even at a mirror's peak. */
        float x = incident->direction[0][i] + to_eye[0];
        float y = incident->direction[1][i] + to_eye[1];
        float z = incident->direction[2][i] + to_eye[2];
        float squared = most(x * x + y * y + z * z, 1e-12F);
        float height = x * normal[0] + y * normal[1] + z * normal[2];
        x -= height * normal[0];
        y -= height * normal[1];
        z -= height * normal[2];

        float cos_light = most(incident_cosine(incident, i, normal), 0);
        float alpha_squared = least(own_alpha_squared + highlight_widening(incident->sine[i]), 1);
        float ndf_root = x * x + y * y + z * z + height * height * alpha_squared;
        float masking =
            cos_light * smith_root(alpha_squared, cos_view) + cos_view * smith_root(alpha_squared, cos_light);
        float value =
            alpha_squared * squared * squared * cos_light / most(2 * PI * ndf_root * ndf_root * masking, 1e-30F);
        float grazing = most(1 - 0.5F * sqrtf(squared), 0);
        float schlick = grazing * grazing * (grazing * grazing) * grazing;
        found->lambert[i] = cos_light * (1 / PI);
        found->of_f0[i] = value * (1 - schlick);
        found->of_f90[i] = value * schlick;
    }
}

#endif
