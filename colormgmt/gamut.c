#include "colormgmt/gamut.h"

#include <math.h>

const color_primaries color_rec709 = {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, {0.3127, 0.3290}};
const color_primaries color_rec2020 = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, {0.3127, 0.3290}};
const color_primaries color_p3_d65 = {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.3127, 0.3290}};
const color_primaries color_aces_ap0 = {{0.7347, 0.2653}, {0, 1}, {0.0001, -0.077}, {0.32168, 0.33767}};
const color_primaries color_aces_ap1 = {{0.713, 0.293}, {0.165, 0.830}, {0.128, 0.044}, {0.32168, 0.33767}};
const color_primaries color_cie_xyz = {{1, 0}, {0, 1}, {0, 0}, {1 / 3.0, 1 / 3.0}};

color_matrix color_scaling(double factor)
{
    return (color_matrix){{{factor, 0, 0}, {0, factor, 0}, {0, 0, factor}}};
}

color_matrix color_product(color_matrix second, color_matrix first)
{
    color_matrix product = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int k = 0; k < 3; k++)
                product.rows[row][column] += second.rows[row][k] * first.rows[k][column];
    return product;
}

color_matrix color_inverse(color_matrix matrix)
{
    color_matrix adjugate;
    for (int row = 0; row < 3; row++) {
        const double *a = matrix.rows[(row + 1) % 3];
        const double *b = matrix.rows[(row + 2) % 3];
        for (int column = 0; column < 3; column++)
            adjugate.rows[column][row] =
                a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
    }
    return color_product(color_scaling(1 / color_product(matrix, adjugate).rows[0][0]), adjugate);
}

void color_apply(const color_matrix *matrix, double rgb[3])
{
    const double given[3] = {rgb[0], rgb[1], rgb[2]};
    for (int row = 0; row < 3; row++)
        rgb[row] = matrix->rows[row][0] * given[0] + matrix->rows[row][1] * given[1] + matrix->rows[row][2] * given[2];
}

bool color_matrices_agree(color_matrix a, color_matrix b, double within)
{
    bool agree = true;
    for (int i = 0; i < 9; i++)
        agree &= fabs(a.rows[i / 3][i % 3] - b.rows[i / 3][i % 3]) <= within;
    return agree;
}

bool color_matrix_is_usable(color_matrix matrix)
{
    return color_matrices_agree(matrix, color_scaling(0), 1e3) &&
           color_matrices_agree(color_inverse(matrix), color_scaling(0), 1e3);
}

static color_matrix diagonal(const double values[3])
{
    return (color_matrix){{{values[0], 0, 0}, {0, values[1], 0}, {0, 0, values[2]}}};
}

/* The XYZ of a white of luminance 1, through `matrix`. */
static color_matrix white_through(color_matrix matrix, const double xy[2])
{
    double white[3] = {xy[0] / xy[1], 1, (1 - xy[0] - xy[1]) / xy[1]};
    color_apply(&matrix, white);
    return diagonal(white);
}

static color_matrix to_xyz(const color_primaries *p)
{
    color_matrix directions = {
        {{p->red[0], p->green[0], p->blue[0]},
         {p->red[1], p->green[1], p->blue[1]},
         {1 - p->red[0] - p->red[1], 1 - p->green[0] - p->green[1], 1 - p->blue[0] - p->blue[1]}}};
    return color_product(directions, white_through(color_inverse(directions), p->white));
}

/* The linear Bradford transform between two white points, from ICC.1:2010, annex E. */
static color_matrix adaptation(const double from[2], const double to[2])
{
    const color_matrix cones = {{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    color_matrix gains = color_product(white_through(cones, to), color_inverse(white_through(cones, from)));
    return color_product(color_inverse(cones), color_product(gains, cones));
}

color_matrix color_to_rec709(const color_primaries *primaries)
{
    color_matrix xyz = to_xyz(primaries);
    if (!color_matrices_agree(xyz, color_scaling(1), 1e-3))
        xyz = color_product(adaptation(primaries->white, color_rec709.white), xyz);
    return color_product(color_inverse(to_xyz(&color_rec709)), xyz);
}

bool color_primaries_agree(const color_primaries *a, const color_primaries *b)
{
    return color_matrices_agree(color_to_rec709(a), color_to_rec709(b), 1e-4);
}

color_primaries color_primaries_of(color_matrix to_rec709)
{
    const color_primaries *const standards[] = {&color_rec709, &color_aces_ap1, &color_aces_ap0, &color_rec2020,
                                                &color_p3_d65};
    for (size_t i = 0; i < G_N_ELEMENTS(standards); i++)
        if (color_matrices_agree(to_rec709, color_to_rec709(standards[i]), 2e-3))
            return *standards[i];

    color_matrix xyz = color_product(to_xyz(&color_rec709), to_rec709);
    color_primaries result;
    double *const points[] = {result.red, result.green, result.blue, result.white};
    for (int i = 0; i < 4; i++) {
        double color[3] = {i == 0 || i == 3, i == 1 || i == 3, i >= 2};
        color_apply(&xyz, color);
        for (int axis = 0; axis < 2; axis++)
            points[i][axis] = color[axis] / (color[0] + color[1] + color[2]);
    }
    return result;
}

color_matrix color_rec709_to_connection(void)
{
    const double d50_x = 0.9642, d50_z = 0.8249; /* The ICC's white, at a Y of 1. */
    const double sum = d50_x + 1 + d50_z;
    return color_product(adaptation(color_rec709.white, (double[]){d50_x / sum, 1 / sum}), to_xyz(&color_rec709));
}
