/* Moves a prepared scene to a time: its nodes, lights and instances, and the vertices of the meshes that deform. */
#ifndef PREPARE_POSING_H
#define PREPARE_POSING_H

#include "framework/prepare/prepared.h"

/* `bounds` gets a box around the instances, in the world. */
bool prepared_pose(prepared_scene *self, double time, box *bounds, GError **error);

/* Whether the same primitives exist at this time as at the one that it was prepared for. */
bool prepared_has_topology_of(const prepared_scene *self, double time);

#endif
