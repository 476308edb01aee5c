/*
 * Builds the display transform that a profile's `color` keys describe: exposure, gamma and curves, then the view, the
 * soft proof and the output encoding. This file resolves the names and opens the ICC files, and colormgmt/display.h
 * does the colour maths.
 */
#ifndef PROFILE_DISPLAY_H
#define PROFILE_DISPLAY_H

#include "colormgmt/display.h"
#include "framework/profile/keys.h"

/* If `managed` is false, the view is `raw`. `display` must start as zeros, and needs clearing even if this fails. */
bool display_from_keys(const profile_keys *keys, const color_working *working, bool managed, color_display *display,
                       GError **error);

/* Builds the transform for a screen. Unless `monitor` is NULL, it takes the place of color.output_profile. */
bool display_for_monitor(const profile_keys *keys, const color_working *working, icc_profile *monitor,
                         color_display *display, GError **error);

/* Returns a copy of the keys with the standard view, and no exposure, gamma, curves or proof. */
profile_keys display_ungraded(const profile_keys *keys);

/* The numbers that show `output.backdrop` in a file: its colour through the ungraded display. */
bool display_find_backdrop(const profile_keys *keys, const color_working *working, float numbers[3], GError **error);

/* Lists the valid values of color.view, with the default first. The caller frees the list. */
GStrv display_list_views(const profile_keys *keys, const color_working *working);

/* Checks that the display and the view exist, and that a look is allowed. It opens no file. */
bool display_check_keys(const profile_keys *keys, const color_working *working, GError **error);

/* Appends the curves that are set: first the one for all channels, then those for red, green and blue. */
void display_add_curves(color_chain *chain, const curve_keys *curves);

#endif
