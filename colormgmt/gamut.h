/*
 * RGB primaries, and the 3 x 3 matrices between them. Matrices are derived from chromaticities as in SMPTE RP 177, and
 * white points are adapted by the Bradford transform. All spaces connect through linear Rec. 709.
 */
#ifndef COLORMGMT_GAMUT_H
#define COLORMGMT_GAMUT_H

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

typedef struct {
    double rows[3][3];
} color_matrix;

/* CIE x and y. */
typedef struct {
    double red[2], green[2], blue[2], white[2];
} color_primaries;

extern const color_primaries color_rec709, color_aces_ap0, color_aces_ap1, color_rec2020, color_p3_d65, color_cie_xyz;

color_matrix color_scaling(double factor);
color_matrix color_product(color_matrix second, color_matrix first);
color_matrix color_inverse(color_matrix matrix);
void color_apply(const color_matrix *matrix, double rgb[3]);
bool color_matrices_agree(color_matrix a, color_matrix b, double within);

/* Whether a matrix is finite and has an inverse. A file may claim any primaries. */
bool color_matrix_is_usable(color_matrix matrix);

/* White goes to white, by Bradford's adaptation, except from CIE XYZ, whose numbers are measurements. */
color_matrix color_to_rec709(const color_primaries *primaries);

/* Whether two sets of primaries are the same, but for the rounding in a file. */
bool color_primaries_agree(const color_primaries *a, const color_primaries *b);

/* The inverse of color_to_rec709: a standard's primaries if the matrix is close to theirs. */
color_primaries color_primaries_of(color_matrix to_rec709);

/* To the XYZ under D50 through which ICC profiles connect. */
color_matrix color_rec709_to_connection(void);

G_END_DECLS

#endif
