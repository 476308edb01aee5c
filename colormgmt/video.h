/* The tags by which a video tells a player of its colours: the code points of ITU-T H.273. */
#ifndef COLORMGMT_VIDEO_H
#define COLORMGMT_VIDEO_H

#include "colormgmt/space.h"

/* By their names in ffmpeg, where "unknown" is the code for unspecified. */
typedef struct {
    const char *primaries, *transfer;
} video_tags;

/* Measures the curve and the primaries of a space. A tag is NULL if H.273 has no code for it. */
video_tags video_tags_of_space(const color_space *space);

/* An OpenColorIO config doesn't say what its displays are, so this reads a name such as "Rec.2100-PQ - Display". */
video_tags video_tags_of_display_name(const char *name);

#endif
