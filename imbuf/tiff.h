/* What reading and writing TIFF share: libtiff on a file in memory (a memfd), with its first error message kept. */
#ifndef IMBUF_TIFF_H
#define IMBUF_TIFF_H

#include "imbuf/codecs.h"

#include <tiffio.h>

typedef struct {
    TIFF *tiff;
    int descriptor;
    bool lost_tag;
    char first_error[256];
} tiff_file;

/*
 * Opens `data` for reading or, if it is NULL, a new file. The struct must not move, and must be closed even on failure.
 */
bool tiff_open(tiff_file *self, const uint8_t *data, size_t size, const char *mode);
void tiff_close(tiff_file *self);

#endif
