/* The display transform that a profile's `color` keys describe. */
#ifndef PROFILE_DISPLAY_H
#define PROFILE_DISPLAY_H

#include "colormgmt/display.h"
#include "framework/profile/keys.h"

/* Unless it is managed, the view is raw. `display` starts as zeros, and needs clearing even if this fails. */
bool display_from_keys(const profile_keys *keys, const color_working *working, bool managed, color_display *display,
                       GError **error);

/* Checks the view's names, and opens no file. */
bool display_check_keys(const profile_keys *keys, const color_working *working, GError **error);

void display_add_curves(color_chain *chain, const curve_keys *curves);

#endif
