/*
 * The ground of `ground.show`: a shadow catcher under the lowest point of the whole animation.
 *
 * It is a square around the objects, and square rings around that, each several times as wide as the last. Each piece
 * is an instance of its own, so floats round it only in proportion to its distance from the objects.
 *
 * Its node is in none of the scene's sets, and its placements come after all others and are not among those of all
 * times. So framing, the studio and the scale of the lights know nothing of it.
 */
#ifndef PREPARE_GROUND_H
#define PREPARE_GROUND_H

#include "framework/prepare/prepared.h"

/*
 * A new reference to the scene or, if the settings ask for a ground and the engine can draw one, a scene that has the
 * ground's node, mesh and material after all of this one's.
 */
scene *ground_add_to(scene *source, const profile_settings *settings, GError **error);

/* Adds the ground's pieces to the placements, if the scene has a ground and something stands on it. */
void prepared_place_ground(prepared_scene *self);

#endif
