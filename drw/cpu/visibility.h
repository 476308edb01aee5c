/*
 * The visibility pass on the processor, for devices that are software anyway. A general driver sets up triangles on
 * one thread and shades whole blocks for each; this one does only what visibility needs, on all cores, and needs no
 * compiling. It draws triangles of plain opacity, and can't run an engine's position or coverage function.
 */
#ifndef DRW_CPU_VISIBILITY_H
#define DRW_CPU_VISIBILITY_H

#include "drw/canvas.h"

cpu_visibility *cpu_visibility_new(void);
void cpu_visibility_free(cpu_visibility *self);

/* Writes the parts of the canvas's `gathered` and transparent layers that its spans may touch. */
void cpu_find_visibility(cpu_visibility *self, drw_canvas *canvas);

#endif
