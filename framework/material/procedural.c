#include "framework/material/procedural.h"

#include <string.h>

void procedural_random(const double cell[3], double out[3])
{
    uint32_t v[3];
    for (int i = 0; i < 3; i++)
        v[i] = (uint32_t)(int32_t)fmin(fmax(cell[i], -2e9), 2e9) * 1664525U + 1013904223U;
    for (int turn = 0; turn < 2; turn++) {
        v[0] += v[1] * v[2], v[1] += v[2] * v[0], v[2] += v[0] * v[1];
        for (int i = 0; turn == 0 && i < 3; i++)
            v[i] ^= v[i] >> 16;
    }
    for (int i = 0; i < 3; i++)
        out[i] = (v[i] >> 8) / 16777216.0;
}

static void add_gradient_noise(const double point[3], double weight, double sum[3])
{
    for (int corner = 0; corner < 8; corner++) {
        double cell[3], apart[3], slope[3], share = weight;
        for (int i = 0; i < 3; i++) {
            cell[i] = floor(point[i]) + (corner >> i & 1);
            apart[i] = point[i] - cell[i];
            double t = 1 - fabs(apart[i]);
            share *= t * t * t * (10 + t * (6 * t - 15));
        }
        procedural_random(cell, slope);
        for (int i = 0; i < 9; i++)
            sum[i / 3] += apart[i % 3] * (2 * slope[(i + i / 3) % 3] - 1) * share;
    }
}

static void noise(const double (*in)[3], double out[4])
{
    double point[3] = {in[0][0] * in[1][0], in[0][1] * in[1][0], in[0][2] * in[1][0]}, sum[3] = {0};
    double octaves = fmin(fmax(in[2][0], 1), 12), weight = 1, total = 0;
    for (int octave = 0; octave < octaves; octave++) {
        add_gradient_noise(point, weight * fmin(octaves - octave, 1), sum);
        total += weight * fmin(octaves - octave, 1);
        weight *= CLAMP(in[3][0], 0, 1);
        for (int i = 0; i < 3; i++)
            point[i] = 2 * point[i] + 0.37;
    }
    for (int i = 0; i < 3; i++)
        out[i] = CLAMP(0.5 + 0.8 * sum[i] / total, 0, 1);
}

static void voronoi(const double (*in)[3], double out[4])
{
    out[3] = 100;
    for (int n = 0; n < 27; n++) {
        const int steps[] = {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
        double cell[3], own[3], apart[3];
        for (int i = 0; i < 3; i++)
            cell[i] = floor(in[0][i] * in[1][0]) + steps[i];
        procedural_random(cell, own);
        for (int i = 0; i < 3; i++)
            apart[i] = cell[i] + 0.5 + (own[i] - 0.5) * CLAMP(in[2][0], 0, 1) - in[0][i] * in[1][0];
        double distance = vec3_length(vec3_from_doubles(apart));
        if (distance < out[3])
            memcpy(out, (double[]){fmod(own[0] * 251, 1), fmod(own[1] * 251, 1), fmod(own[2] * 251, 1), distance},
                   sizeof(double[4]));
    }
}

static void checker(const double (*in)[3], double out[4])
{
    double cells = 0;
    for (int i = 0; i < 3; i++)
        cells += floor(in[0][i] * in[1][0] + 1e-3);
    out[3] = fabs(fmod(cells, 2));
    memcpy(out, in[out[3] > 0 ? 3 : 2], sizeof *in);
}

static void uv_transform(const double (*in)[3], double out[4])
{
    double c = cos(in[2][0] * G_PI / 180), s = sin(in[2][0] * G_PI / 180), u = in[0][0] * in[3][0],
           v = in[0][1] * in[3][1];
    out[0] = in[1][0] + c * u + s * v;
    out[1] = in[1][1] + c * v - s * u;
    out[2] = in[1][2] + in[0][2] * in[3][2];
}

static double fresnel(double cosine, double ior)
{
    double squared = ior * ior - 1 + cosine * cosine, g = sqrt(fmax(squared, 0));
    double a = (g - cosine) / (g + cosine + 1e-9), b = (cosine * (g + cosine) - 1) / (cosine * (g - cosine) + 1);
    return squared > 0 ? 0.5 * a * a * (1 + b * b) : 1;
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
