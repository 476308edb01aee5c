/* Runs materials on the device and reads their values back, for those that the CPU can't evaluate. */
#ifndef DRW_MATERIAL_VALUES_H
#define DRW_MATERIAL_VALUES_H

#include "drw/canvas.h"

/* Four values to a plane: all of gesso_material but its alpha. */
enum { DRW_MATERIAL_PLANES = 8 };

/* Halves. A pixel has the sum over its fragments, each times its weight. */
typedef struct {
    uint16_t (*planes[DRW_MATERIAL_PLANES])[4];
} drw_material_values;

/* `wanted` says for each material whether its fragments count. The values need clearing even if it fails. */
bool drw_find_material_values(drw_canvas *canvas, const bool *wanted, drw_material_values *values, GError **error);
void drw_material_values_clear(drw_material_values *values);

#endif
