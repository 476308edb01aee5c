/* The line around a selection. */
#ifndef OVERLAY_OUTLINE_H
#define OVERLAY_OUTLINE_H

#include "framework/overlay/sheet.h"

/* `coverage` has the selection's matte, with a number for each of the sheet's pixels. */
void outline_paint(const sheet *target, const float *coverage);

#endif
