/* The engines that draw one picture: a profile's `effects`, its `engine`, and the bases that this one names. */
#ifndef PLUGIN_STACK_H
#define PLUGIN_STACK_H

#include "framework/plugin/registry.h"
#include "framework/profile/keys.h"

enum { STACK_MOST = 8 };

/* Loads them into an array of zeros, from the one that draws last to the one that draws first. */
bool stack_load(const plugin_registry *engines, const profile_keys *keys, const plugin *stack[STACK_MOST],
                GError **error);

#endif
