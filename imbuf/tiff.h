/* What reading and writing TIFF share: libtiff on a file in memory, with its complaints kept. */
#ifndef IMBUF_TIFF_H
#define IMBUF_TIFF_H

#include "imbuf/codecs.h"

#include <tiffio.h>

typedef struct {
    TIFF *tiff;
    int descriptor;
    bool lost_tag;
    char complaint[256];
} tiff_file;

/* To read `data`, or if that is NULL to write. The struct must not move, and must be closed whatever the result. */
bool tiff_open(tiff_file *self, const uint8_t *data, size_t size, const char *mode);
void tiff_close(tiff_file *self);

#endif
