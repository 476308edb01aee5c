/* The display transform that a profile's `color` keys describe. */
#ifndef PROFILE_DISPLAY_H
#define PROFILE_DISPLAY_H

#include "colormgmt/display.h"
#include "framework/profile/keys.h"

/* Unless it is managed, the view is raw. `display` starts as zeros, and needs clearing even if this fails. */
bool display_from_keys(const profile_keys *keys, const color_working *working, bool managed, color_display *display,
                       GError **error);

/* The same for a screen. `monitor` may be NULL, and else takes the place of color.output_profile. */
bool display_for_monitor(const profile_keys *keys, const color_working *working, icc_profile *monitor,
                         color_display *display, GError **error);

/* The keys with the standard view, and no exposure, gamma, curves or proof. */
profile_keys display_ungraded(const profile_keys *keys);

/* All that color.view may be, beginning with the one that it is if unset. */
GStrv display_list_views(const profile_keys *keys, const color_working *working);

/* Checks the view's names, and opens no file. */
bool display_check_keys(const profile_keys *keys, const color_working *working, GError **error);

void display_add_curves(color_chain *chain, const curve_keys *curves);

#endif
