/*
 * The programs that a device has compiled, by a digest of their sources. They outlast their shaders, so a new canvas,
 * engine or scene on the same device compiles only what none before it has needed.
 */
#ifndef DRW_PROGRAM_CACHE_H
#define DRW_PROGRAM_CACHE_H

#include "base/digest.h"
#include "drw/backend.h"

/* Compiles the program unless the device has it. The device owns it. On failure the caller frees `log`. */
drw_program *drw_program_get(drw_device *device, const char *const sources[DRW_STAGES], char **log);

/* Lets the back end start to compile a program that drw_program_get will be asked for, unless the device has it. */
void drw_program_expect(drw_device *device, const char *const sources[DRW_STAGES]);

/* Between scenes: frees all programs if there are more than this. Shaders compile theirs again when they next draw. */
enum { DRW_KEPT_PROGRAMS = 256 };
void drw_programs_trim(drw_device *device);

digest drw_program_digest(const char *const sources[DRW_STAGES]);

#endif
