/*
 * The visibility pass on the CPU, for devices that are software anyway. A general driver sets up triangles on one
 * thread and shades whole blocks for each. This code does only what visibility needs, on all cores, and compiles no
 * shaders. Worker threads rasterise and gather tiles (tile.h), and the device's thread uploads each as it is finished.
 *
 * It draws the triangles that drw_is_plain accepts, and can't run an engine's position or coverage function.
 */
#ifndef DRW_CPU_VISIBILITY_H
#define DRW_CPU_VISIBILITY_H

#include "drw/canvas.h"

cpu_visibility *cpu_visibility_new(void);
void cpu_visibility_free(cpu_visibility *self);

/* Writes the parts of the canvas's `gathered` and transparent layers that its spans may touch. */
void cpu_find_visibility(cpu_visibility *self, drw_canvas *canvas);

#endif
