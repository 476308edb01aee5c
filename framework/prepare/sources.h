/*
 * Reads the files that a shot is assembled from. Added files go through the context's cache, so one that is placed many
 * times, or in many scenes of a batch, is read once. It is read again if it, or a file that it names, has changed.
 */
#ifndef PREPARE_SOURCES_H
#define PREPARE_SOURCES_H

#include "framework/profile/settings.h"
#include "scene/assembly.h"

/* A main scene with the profile's parts. A NULL path is an empty main scene. Any thread may call it. */
assembly *sources_assemble(const char *path, const profile_settings *settings, resource_cache *cache, GError **error);

/* Adds what sources_assemble would name, in the same order. A damaged file lists what it can. */
void sources_list_files(const char *path, const profile_settings *settings, scene_files *named);

/* Sets a part's `source` and `file`. sources_clear_part releases them and its clips. */
bool sources_read_part(scene_part *part, const char *path, const profile_settings *settings, resource_cache *cache,
                       GError **error);
void sources_clear_part(scene_part *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene_part, sources_clear_part)

/* A copy of an assembly that was made with the settings `before`, as it is with `settings`. */
assembly *sources_reassemble(const assembly *old, const profile_settings *before, const profile_settings *settings,
                             resource_cache *cache, GError **error);

#endif
