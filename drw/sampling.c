#include "drw/sampling.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define FILTER_RADIUS 1.5 /* Blender doubles the width that its users give to Blackman-Harris. */

/* The filter is integrated on a grid of FILTER_STEPS a side. */
enum { FILTER_STEPS = 24, BISECTIONS = 32, MAX_CANDIDATES = 16 * DRW_MAX_ROUND_SAMPLES };

/* A round makes up for the errors of the others in its group. Larger groups gain nothing, and cost their square. */
enum { ROUNDS_PER_GROUP = 64 };

/*
 * The four terms of the window: Harris, "On the Use of Windows for Harmonic Analysis with the Discrete Fourier
 * Transform", 1978.
 */
static const double harris[] = {0.35875, 0.48829, 0.14128, 0.01168};

/*
 * The steps of the R2 sequence: 1 / p and 1 / p^2, where p is the plastic number. Roberts, "The Unreasonable
 * Effectiveness of Quasirandom Sequences", 2018.
 */
static const double r2_steps[] = {0.7548776662466927, 0.5698402909980532};

/* Lowers the score of a lattice in which some of a pixel's samples share a column. */
#define SHARED_COLUMN_PENALTY 0.75

static double blackman_harris(double x)
{
    double angle = G_PI * x / FILTER_RADIUS;
    return harris[0] + harris[1] * cos(angle) + harris[2] * cos(2 * angle) + harris[3] * cos(3 * angle);
}

/* Bisects the window's integral. */
double drw_filter_quantile(double part)
{
    double angle = 0, stride = G_PI / 2;
    for (int i = 0; i < BISECTIONS && part != 0.5; i++) {
        double waves = harris[1] * sin(angle) + harris[2] / 2 * sin(2 * angle) + harris[3] / 3 * sin(3 * angle);
        double below = 0.5 + (angle + waves / harris[0]) / (2 * G_PI);
        angle += below < part ? stride : -stride;
        stride /= 2;
    }
    return angle * FILTER_RADIUS / G_PI;
}

/* A vector between two points of a lattice, in units of 1 / n of a pixel. */
typedef struct {
    int x, y;
} step;

static int dot(step a, step b)
{
    return a.x * b.x + a.y * b.y;
}

/* Lagrange's reduction: the two shortest steps that generate the same lattice, the shorter one first. */
static void reduce(step *a, step *b)
{
    for (;;) {
        int times = (int)lround((double)dot(*a, *b) / dot(*a, *a));
        step rest = {b->x - times * a->x, b->y - times * a->y};
        if (dot(rest, rest) >= dot(*a, *a)) {
            *b = rest;
            return;
        }
        *b = *a;
        *a = rest;
    }
}

static int common_divisor(int a, int b)
{
    while (b) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Chooses, among the rank-1 lattices with n points to a pixel, the one whose nearest points are farthest apart. */
static void choose_lattice(drw_pattern *pattern, int n)
{
    step best[2] = {{1, 0}, {0, 1}};
    double best_score = 0;
    for (int k = 1; k < n; k++) {
        step a = {k, 1}, b = {n, 0};
        reduce(&a, &b);
        double score = sqrt(dot(a, a)) * (common_divisor(n, k) == 1 ? 1 : SHARED_COLUMN_PENALTY);
        if (score > best_score) {
            best_score = score;
            best[0] = a;
            best[1] = b;
        }
    }
    step a = best[0], b = best[1];
    if (a.x * b.y < a.y * b.x) /* Keep the winding of triangles. */
        b = (step){-b.x, -b.y};
    *pattern = (drw_pattern){
        .texels_per_pixel = {{b.y, -b.x}, {-a.y, a.x}},
        .pixels_per_texel = {{(double)a.x / n, (double)b.x / n}, {(double)a.y / n, (double)b.y / n}},
    };
}

/*
 * Taps are chosen by kernel herding (Chen, Welling and Smola, 2010) on the energy distance from the filter. That
 * distance is the mean squared error in the coverage of a straight edge, over all its angles and positions.
 */
typedef struct {
    drw_tap tap;
    double to_filter;  /* Its mean distance from the filter's mass. */
    double to_earlier; /* The weighted sum of its distances from the taps of earlier rounds. */
} candidate;

static double distance(const double a[2], const double b[2])
{
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]));
}

static void measure_distances(candidate *candidates, int count, const drw_pattern *earlier, int rounds)
{
    double position[FILTER_STEPS], mass[FILTER_STEPS], total = 0;
    for (int i = 0; i < FILTER_STEPS; i++) {
        position[i] = FILTER_RADIUS * ((2 * i + 1.0) / FILTER_STEPS - 1);
        mass[i] = blackman_harris(position[i]);
        total += mass[i];
    }
    for (candidate *c = candidates; c < candidates + count; c++) {
        for (int y = 0; y < FILTER_STEPS; y++)
            for (int x = 0; x < FILTER_STEPS; x++)
                c->to_filter += mass[x] * mass[y] * distance(c->tap.offset, (double[]){position[x], position[y]});
        c->to_filter /= total * total;
        for (const drw_pattern *round = earlier; round < earlier + rounds; round++)
            for (const drw_tap *tap = round->taps; tap < round->taps + round->tap_count; tap++)
                c->to_earlier += distance(c->tap.offset, tap->offset) * tap->weight / DRW_FULL_WEIGHT;
    }
}

static int find_candidates(const drw_pattern *pattern, candidate *candidates)
{
    int count = 0;
    for (int y = -DRW_TAP_REACH; y <= DRW_TAP_REACH; y++) {
        for (int x = -DRW_TAP_REACH; x <= DRW_TAP_REACH; x++) {
            drw_tap tap = {.texel = {x, y}};
            for (int axis = 0; axis < 2; axis++)
                tap.offset[axis] = pattern->pixels_per_texel[axis][0] * (x + pattern->shift[0]) +
                                   pattern->pixels_per_texel[axis][1] * (y + pattern->shift[1]);
            if (fabs(tap.offset[0]) < FILTER_RADIUS && fabs(tap.offset[1]) < FILTER_RADIUS)
                candidates[count++] = (candidate){.tap = tap};
        }
    }
    return count;
}

/* Hands out `picks` equal weights to at most `limit` candidates, moves those to the front, and counts them. */
static int herd(candidate *candidates, int count, int earlier_rounds, int picks, int limit)
{
    double to_picks[MAX_CANDIDATES] = {0};
    int used = 0;
    for (int i = 0; i < count; i++)
        candidates[i].tap.weight = 0;
    for (int pick = 1; pick <= picks; pick++) {
        int best = 0;
        double least = INFINITY;
        for (int i = 0; i < count; i++) {
            double to_all = (candidates[i].to_earlier * picks + to_picks[i]) / (earlier_rounds * picks + pick);
            double cost = candidates[i].to_filter - to_all;
            bool is_allowed = used < limit || candidates[i].tap.weight > 0;
            if (is_allowed && cost < least) {
                least = cost;
                best = i;
            }
        }
        if (candidates[best].tap.weight == 0)
            used++;
        candidates[best].tap.weight++;
        for (int i = 0; i < count; i++)
            to_picks[i] += distance(candidates[i].tap.offset, candidates[best].tap.offset);
    }
    for (int i = 0, kept = 0; i < count; i++)
        if (candidates[i].tap.weight > 0)
            candidates[kept++] = candidates[i];
    return used;
}

static int nearer_first(const void *a, const void *b)
{
    const double centre[2] = {0};
    double difference = distance(((const drw_tap *)a)->offset, centre) - distance(((const drw_tap *)b)->offset, centre);
    return (difference > 0) - (difference < 0);
}

drw_pattern *drw_patterns_new(int samples, int rounds)
{
    int n = (samples + rounds - 1) / rounds;
    int taps = n == 1 ? 1 : (n + n / 2 - 1) | 1; /* The filter is wider than a pixel, so neighbours share samples. */
    drw_pattern *patterns = g_new(drw_pattern, (size_t)rounds);

    for (int round = 0; round < rounds; round++) {
        drw_pattern *pattern = &patterns[round];
        choose_lattice(pattern, n);
        for (int axis = 0; axis < 2; axis++)
            pattern->shift[axis] = remainder(round * r2_steps[axis], 1);

        candidate candidates[MAX_CANDIDATES];
        int count = find_candidates(pattern, candidates);
        int earlier = round % ROUNDS_PER_GROUP;
        measure_distances(candidates, count, pattern - earlier, earlier);

        /* A first, coarse herding chooses the taps, and a second shares the full weight among them. */
        count = herd(candidates, count, earlier, 2 * taps - 1, taps);
        pattern->tap_count = herd(candidates, count, earlier, DRW_FULL_WEIGHT, taps);
        for (int i = 0; i < pattern->tap_count; i++)
            pattern->taps[i] = candidates[i].tap;
        qsort(pattern->taps, (size_t)pattern->tap_count, sizeof(drw_tap), nearer_first);
    }
    return patterns;
}

rect drw_pattern_texels(const drw_pattern *pattern, rect pixels)
{
    int from[2], to[2];
    for (int axis = 0; axis < 2; axis++) {
        const int *row = pattern->texels_per_pixel[axis];
        int x0 = row[0] * pixels.x0, x1 = row[0] * (pixels.x1 - 1);
        int y0 = row[1] * pixels.y0, y1 = row[1] * (pixels.y1 - 1);
        from[axis] = MIN(x0, x1) + MIN(y0, y1);
        to[axis] = MAX(x0, x1) + MAX(y0, y1) + 1;
    }
    return (rect){from[0], from[1], to[0], to[1]};
}

drw_warp drw_pattern_warp(const drw_pattern *pattern, double x, double y)
{
    drw_warp warp = {.offset = {-x, -y}};
    for (int axis = 0; axis < 2; axis++) {
        const int *row = pattern->texels_per_pixel[axis];
        warp.matrix[axis][0] = row[0];
        warp.matrix[axis][1] = row[1];
        warp.offset[axis] += 0.5 * (1 - row[0] - row[1]) - pattern->shift[axis];
    }
    return warp;
}
