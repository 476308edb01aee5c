/*
 * The light that a surface reflects from a rectangle, a disk or a wide sphere, if nothing is in the way.
 *
 * The light's outline is a polygon, whose form factor has a closed form. A glossy lobe is a cosine lobe in a space that
 * is stretched across its axis, so the same formula serves it: Heitz et al., "Real-Time Polygonal-Light Shading with
 * Linearly Transformed Cosines", 2016. Here the stretch is a formula in place of their fitted table.
 */
#ifndef EEVEE_WIDE_LIGHTS_H
#define EEVEE_WIDE_LIGHTS_H

#include "engines/eevee/surfaces.h"

vec wide_light_reflected(const light_source *source, const incident_light *incident, const surface *at);

#endif
