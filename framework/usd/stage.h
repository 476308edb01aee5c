/*
 * Reads a USD stage, through the program gesso-usd. OpenUSD may need a newer C++ library than this process has, and a
 * stage that crashes it must cost only itself. The program's descriptions go through the same checks as any other's.
 *
 * A stage's time codes are frames. If all of its animation fits into one scene, the program sends that and ends.
 * Otherwise the scene gets a timeline, and the program stays to send what differs at each time.
 */
#ifndef USD_STAGE_H
#define USD_STAGE_H

#include "framework/profile/settings.h"
#include "scene/scene.h"

/* As scene_load and scene_list_files. Any thread may call them. */
scene *usd_load(const char *path, const profile_settings *settings, GError **error);
void usd_list_files(const char *path, const profile_settings *settings, scene_files *named);

/* Its time codes as a list of frames, such as "1001-1048". NULL if it has no range, or can't be read. */
char *usd_frames(const char *path, const profile_settings *settings);

/* Stands for the keys that only a stage's reading depends on. */
digest usd_options_digest(const profile_settings *settings);

#endif
