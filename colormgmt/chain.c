#include "colormgmt/chain.h"

#include "base/parallel.h"

#include <math.h>

static void drop_last(color_chain *chain)
{
    color_step *step = &chain->steps[--chain->count];
    g_free(step->data);
    if (step->destroy)
        step->destroy(step->object);
}

void color_chain_clear(color_chain *chain)
{
    while (chain->count > 0)
        drop_last(chain);
    g_clear_pointer(&chain->steps, g_free);
}

color_step *color_chain_add(color_chain *chain, color_step_kind kind, size_t count)
{
    chain->steps = g_renew(color_step, chain->steps, chain->count + 1);
    chain->steps[chain->count] =
        (color_step){.kind = kind, .data = g_malloc0_n(count, sizeof(float[4])), .count = count};
    return &chain->steps[chain->count++];
}

/* If the last step is a matrix too, the product of the two replaces it. */
void color_chain_add_affine(color_chain *chain, color_matrix matrix, const double offset[3])
{
    double shift[3] = {0};
    if (chain->count > 0 && chain->steps[chain->count - 1].kind == COLOR_STEP_MATRIX) {
        float(*rows)[4] = chain->steps[chain->count - 1].data;
        color_matrix earlier;
        for (int i = 0; i < 9; i++) {
            earlier.rows[i / 3][i % 3] = rows[i / 3][i % 3];
            shift[i / 3] = rows[i / 3][3];
        }
        color_apply(&matrix, shift);
        matrix = color_product(matrix, earlier);
        drop_last(chain);
    }
    for (int c = 0; c < 3; c++)
        shift[c] += offset[c];
    if (color_matrices_agree(matrix, color_scaling(1), 1e-6) && shift[0] == 0 && shift[1] == 0 && shift[2] == 0)
        return;
    float(*rows)[4] = color_chain_add(chain, COLOR_STEP_MATRIX, 3)->data;
    for (int i = 0; i < 9; i++) {
        rows[i / 3][i % 3] = (float)matrix.rows[i / 3][i % 3];
        rows[i / 3][3] = (float)shift[i / 3];
    }
}

void color_chain_add_matrix(color_chain *chain, color_matrix matrix)
{
    color_chain_add_affine(chain, matrix, (double[3]){0});
}

void color_chain_add_power(color_chain *chain, const double exponents[3])
{
    if (exponents[0] == 1 && exponents[1] == 1 && exponents[2] == 1)
        return;
    float *data = *color_chain_add(chain, COLOR_STEP_POWER, 1)->data;
    for (int c = 0; c < 3; c++)
        data[c] = (float)exponents[c];
}

/* Fritsch and Butland, "A method for constructing local monotone piecewise cubic interpolants", 1984. */
static double slope_at(const double (*points)[2], size_t count, size_t i)
{
    const double *before = points[i > 0 ? i - 1 : 1];
    const double *at = points[i];
    const double *after = points[i + 1 < count ? i + 1 : i - 1];
    double left = fabs(at[0] - before[0]);
    double right = fabs(after[0] - at[0]);
    double rise = (at[1] - before[1]) / (at[0] - before[0]);
    double next_rise = (after[1] - at[1]) / (after[0] - at[0]);
    return rise * next_rise > 0 ? 3 * (left + right) / ((left + 2 * right) / rise + (2 * left + right) / next_rise) : 0;
}

void color_chain_add_spline(color_chain *chain, int channel, const double (*points)[2], size_t count)
{
    float(*data)[4] = color_chain_add(chain, COLOR_STEP_SPLINE, count + 1)->data;
    for (int c = 0; c < 3; c++)
        data[0][c] = channel == c || channel == 3 ? 1 : 0;
    for (size_t i = 0; i < count; i++) {
        data[i + 1][0] = (float)points[i][0];
        data[i + 1][1] = (float)points[i][1];
        data[i + 1][2] = (float)slope_at(points, count, i);
    }
}

void color_chain_add_table(color_chain *chain, color_function *function, void *user)
{
    color_step *step = color_chain_add(chain, COLOR_STEP_TABLE, COLOR_TABLE_PIECES + 1);
    for (size_t i = 0; i < step->count; i++) {
        double root = (double)i / COLOR_TABLE_PIECES;
        for (int c = 0; c < 3; c++)
            step->data[i][c] = (float)(root * root * root * root);
    }
    function(user, step->data, step->count);
}

typedef struct {
    float (*nodes)[4];
    size_t side;
    color_function *function;
    void *user;
} baking;

/* Fills rows of a 3D LUT with their own coordinates, and has the function transform those. Red runs along a row. */
static void bake_rows(void *data, size_t first, size_t end)
{
    const baking *self = data;
    for (size_t row = first; row < end; row++) {
        float(*nodes)[4] = self->nodes + row * self->side;
        size_t green = row % self->side;
        size_t blue = row / self->side;
        float last = (float)(self->side - 1);
        for (size_t red = 0; red < self->side; red++) {
            nodes[red][0] = (float)red / last;
            nodes[red][1] = (float)green / last;
            nodes[red][2] = (float)blue / last;
        }
        self->function(self->user, nodes, self->side);
    }
}

color_step *color_chain_add_cube(color_chain *chain, int side, color_function *function, void *user)
{
    size_t rows = (size_t)side * (size_t)side;
    color_step *step = color_chain_add(chain, COLOR_STEP_CUBE, 2 + rows * (size_t)side);
    step->data[0][3] = G_MAXFLOAT; /* No node exceeds this, so none gets the warning colour. */
    step->data[1][0] = (float)side;
    parallel_for(rows, 16, bake_rows, &(baking){step->data + 2, (size_t)side, function, user});
    return step;
}
