/* One zlib stream, compressed on every core. */
#ifndef IMBUF_DEFLATE_H
#define IMBUF_DEFLATE_H

#include "base/error.h"

/* The bytes are the same for any number of cores. */
bool deflate_append(GString *stream, const uint8_t *data, size_t size, GError **error);

#endif
