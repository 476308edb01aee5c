#include "framework/material/procedural.h"

#include <string.h>

/* nodes.glsl has the same values. */
enum { MAX_OCTAVES = 12 };
#define OCTAVE_SHIFT 0.37    /* Keeps the octaves' lattices from lining up at the origin. */
#define NOISE_CONTRAST 0.8   /* Scales the signed noise, so that it fills most of 0 to 1 around 0.5. */
#define CELL_COLOR_SCALE 251 /* A Voronoi cell's colour is the low digits of its hash, so unrelated to its point. */
#define CHECKER_NUDGE 1e-3   /* Keeps a flat face at a whole coordinate off the border between two cells. */

/* The hash pcg3d, from Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020. */
void procedural_random(const double cell[3], double out[3])
{
    const uint32_t multiplier = 1664525, increment = 1013904223;
    const double limit = 2e9; /* Fits an int32_t. */
    uint32_t v[3];
    for (int i = 0; i < 3; i++)
        v[i] = (uint32_t)(int32_t)fmin(fmax(cell[i], -limit), limit) * multiplier + increment;
    for (int turn = 0; turn < 2; turn++) {
        v[0] += v[1] * v[2];
        v[1] += v[2] * v[0];
        v[2] += v[0] * v[1];
        for (int i = 0; turn == 0 && i < 3; i++)
            v[i] ^= v[i] >> 16;
    }
    for (int i = 0; i < 3; i++) /* The top 24 bits, which a float holds exactly. */
        out[i] = (v[i] >> 8) / (double)(1 << 24);
}

/* Adds one octave of gradient noise, with the quintic fade of Perlin, "Improving Noise", 2002. The three channels use
 * the same gradients, with their components rotated. */
static void add_gradient_noise(const double point[3], double weight, double sum[3])
{
    for (int corner = 0; corner < 8; corner++) {
        double cell[3], offset[3], hash[3];
        double share = weight;
        for (int i = 0; i < 3; i++) {
            cell[i] = floor(point[i]) + (corner >> i & 1);
            offset[i] = point[i] - cell[i];
            double t = 1 - fabs(offset[i]);
            share *= t * t * t * (10 + t * (6 * t - 15));
        }
        procedural_random(cell, hash);
        for (int channel = 0; channel < 3; channel++)
            for (int axis = 0; axis < 3; axis++)
                sum[channel] += offset[axis] * (2 * hash[(axis + channel) % 3] - 1) * share;
    }
}

/* Fractal noise. Each octave has twice the frequency of the last, and `roughness` times its weight. */
static void noise(const double (*in)[3], double out[4])
{
    enum { VECTOR, SCALE, OCTAVES, ROUGHNESS };
    double scale = in[SCALE][0];
    double octaves = fmin(fmax(in[OCTAVES][0], 1), MAX_OCTAVES);
    double point[3] = {in[VECTOR][0] * scale, in[VECTOR][1] * scale, in[VECTOR][2] * scale};
    double sum[3] = {0};
    double weight = 1, total = 0;
    for (int octave = 0; octave < octaves; octave++) {
        double fraction = fmin(octaves - octave, 1); /* Below 1 only for the last of, say, 2.5 octaves. */
        add_gradient_noise(point, weight * fraction, sum);
        total += weight * fraction;
        weight *= CLAMP(in[ROUGHNESS][0], 0, 1);
        for (int i = 0; i < 3; i++)
            point[i] = 2 * point[i] + OCTAVE_SHIFT;
    }
    for (int i = 0; i < 3; i++)
        out[i] = CLAMP(0.5 + NOISE_CONTRAST * sum[i] / total, 0, 1);
}

/* Each cell has one feature point. This finds the nearest among the 3 x 3 x 3 cells around, and gives its colour and
 * its distance. After Worley, "A Cellular Texture Basis Function", 1996. */
static void voronoi(const double (*in)[3], double out[4])
{
    enum { VECTOR, SCALE, RANDOMNESS };
    double scale = in[SCALE][0];
    double randomness = CLAMP(in[RANDOMNESS][0], 0, 1);
    out[3] = 100; /* Further than any of those points. */
    for (int n = 0; n < 27; n++) {
        const int steps[] = {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
        double cell[3], hash[3], offset[3];
        for (int i = 0; i < 3; i++)
            cell[i] = floor(in[VECTOR][i] * scale) + steps[i];
        procedural_random(cell, hash);
        for (int i = 0; i < 3; i++)
            offset[i] = cell[i] + 0.5 + (hash[i] - 0.5) * randomness - in[VECTOR][i] * scale;
        double distance = vec3_length(vec3_from_doubles(offset));
        if (distance < out[3]) {
            for (int i = 0; i < 3; i++)
                out[i] = fmod(hash[i] * CELL_COLOR_SCALE, 1);
            out[3] = distance;
        }
    }
}

/* Gives the colour `a` and the value 0 in even cells, and `b` and 1 in odd ones. */
static void checker(const double (*in)[3], double out[4])
{
    enum { VECTOR, SCALE, A, B };
    double cells = 0;
    for (int i = 0; i < 3; i++)
        cells += floor(in[VECTOR][i] * in[SCALE][0] + CHECKER_NUDGE);
    out[3] = fabs(fmod(cells, 2));
    memcpy(out, in[out[3] > 0 ? B : A], sizeof *in);
}

/* Scales, rotates and offsets as KHR_texture_transform does, but with the angle in degrees. */
static void uv_transform(const double (*in)[3], double out[4])
{
    enum { UV, OFFSET, ROTATION, SCALE };
    double angle = in[ROTATION][0] * G_PI / 180;
    double c = cos(angle), s = sin(angle);
    double u = in[UV][0] * in[SCALE][0];
    double v = in[UV][1] * in[SCALE][1];
    out[0] = in[OFFSET][0] + c * u + s * v;
    out[1] = in[OFFSET][1] + c * v - s * u;
    out[2] = in[OFFSET][2] + in[UV][2] * in[SCALE][2];
}

/* A dielectric's reflectance for unpolarised light, in the form of Cook and Torrance, "A Reflectance Model for
 * Computer Graphics", 1982. If g has no real value, the reflection is total. */
static double fresnel(double cosine, double ior)
{
    double g_squared = ior * ior - 1 + cosine * cosine;
    double g = sqrt(fmax(g_squared, 0));
    double a = (g - cosine) / (g + cosine + 1e-9);
    double b = (cosine * (g + cosine) - 1) / (cosine * (g - cosine) + 1);
    return g_squared > 0 ? 0.5 * a * a * (1 + b * b) : 1;
}

void procedural_compute(const graph_node *node, const double (*in)[3], vec3 to_eye, double out[4])
{
    static void (*const textures[NODE_KINDS])(const double(*in)[3], double out[4]) = {
        [NODE_UV_TRANSFORM] = uv_transform, [NODE_NOISE] = noise, [NODE_VORONOI] = voronoi, [NODE_CHECKER] = checker};
    if (textures[node->kind])
        textures[node->kind](in, out);
    else if (node->kind == NODE_FRESNEL)
        out[0] = fresnel(fabs(vec3_dot(vec3_unit(vec3_from_doubles(in[1])), to_eye)), in[0][0]);
    else
        node_types[node->kind].compute(node->mode, in, out);
}
