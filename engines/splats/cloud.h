/* One placed file of splats, as Kerbl et al. store them in "3D Gaussian Splatting for Real-Time Radiance Field
 * Rendering", 2023. The numbers stay where the host has them, and are decoded for each view. */
#ifndef SPLATS_CLOUD_H
#define SPLATS_CLOUD_H

#include <gesso/scene.h>

/* Spherical harmonics up to the third degree have this many terms. */
enum { MAX_TERMS = 16 };

typedef struct {
    uint32_t count, terms;
    gesso_values position, opacity, scale[3], rotation[4], harmonics[MAX_TERMS][3];
} cloud;

typedef struct {
    float axes[3][3]; /* Each is as long as the standard deviation along it. */
    float opacity;
} gaussian;

/* Finds an instance's attributes, and returns NULL or the name of one that it lacks. Harmonics above `degree` are left
 * out. */
const char *cloud_find(cloud *self, const gesso_scene *scene, gesso_frame *frame, uint32_t instance, int degree);

void cloud_position(const cloud *self, size_t splat, float position[3]);
gaussian cloud_gaussian(const cloud *self, size_t splat);

/* The sRGB codes, from 0 up, that a ray with this unit direction sees. It is false if one is NaN. */
bool cloud_color(const cloud *self, size_t splat, const float direction[3], float codes[3]);

#endif
