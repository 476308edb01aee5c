/*
 * The Color Interop Forum's names for colour spaces, which an EXR has in its attribute `colorInteropID`. Each is
 * CURVE_GAMUT_STATE, as in lin_ap1_scene.
 */
#ifndef COLORMGMT_INTEROP_H
#define COLORMGMT_INTEROP_H

#include "colormgmt/space.h"

G_BEGIN_DECLS

/* An id that is no power or sRGB curve on known primaries becomes a name, for an OpenColorIO config to explain. */
color_space color_space_from_interop_id(const char *id);

/* The scene-referred id, which the caller frees, or NULL if the space has none. */
char *color_interop_id(const color_space *space);

G_END_DECLS

#endif
