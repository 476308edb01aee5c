/*
 * The outline around the selection. The selection's matte is dilated by the line's width, and the matte itself is cut
 * out of the result.
 */
#ifndef OVERLAY_OUTLINE_H
#define OVERLAY_OUTLINE_H

#include "framework/overlay/buffer.h"

/* `coverage` has the selection's matte, with a number for each of the buffer's pixels. */
void outline_paint(const overlay_buffer *target, const float *coverage);

#endif
