/*
 * Reads an RGBA image row by row as floats, either as colour in the working space or as plain data. The image is never
 * changed, so one image may serve as both.
 */
#ifndef IMBUF_ACCESS_H
#define IMBUF_ACCESS_H

#include "colormgmt/working.h"
#include "imbuf/imbuf.h"

typedef struct imbuf_access imbuf_access;

/* Borrows the image. Rows are premultiplied colour in the working space or, if `working` is NULL, data. */
imbuf_access *imbuf_access_new(const imbuf *image, const color_working *working, GError **error);
void imbuf_access_free(imbuf_access *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(imbuf_access, imbuf_access_free)

const imbuf *imbuf_access_image(const imbuf_access *access);

/* Whether the numbers go through a colour conversion. */
bool imbuf_access_converts(const imbuf_access *access);

/* Finite pixels: NaN reads as 0, and infinity as the largest half. Any thread may call it. */
void imbuf_access_row(const imbuf_access *access, int y, float (*pixels)[4]);

/* All rows, as halves or floats: RGBA, or with three channels RGB. */
imbuf *imbuf_access_all(const imbuf_access *access, int channels, imbuf_type type, GError **error);

/* What imbuf_access_row does to NaN and infinity. */
void imbuf_make_finite(float *values, size_t count);

#endif
