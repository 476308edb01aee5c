/* Moves a prepared scene to a time: its nodes, lights and instances, and the vertices of the meshes that deform. */
#ifndef PREPARE_POSING_H
#define PREPARE_POSING_H

#include "framework/prepare/prepared.h"

/* `bounds` gets a box around the instances but the ground, in the world. */
bool prepared_pose(prepared_scene *self, double time, box *bounds, GError **error);

/* Keeps the present pose as one of the shutter's steps. */
void prepared_keep_step(prepared_scene *self, int index, const affine *camera);

/* Whether the same primitives exist at this time as at the one that it was prepared for. */
bool prepared_has_topology_of(const prepared_scene *self, double time);

#endif
