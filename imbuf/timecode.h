/* SMPTE time codes. */
#ifndef IMBUF_TIMECODE_H
#define IMBUF_TIMECODE_H

#include <glib.h>
#include <math.h>
#include <stdint.h>

/* A non-drop-frame time code, in which frame 0 is midnight. The caller frees it. */
static inline char *timecode_of(int32_t frame, double fps)
{
    enum { SECONDS_PER_DAY = 86400 };
    int64_t rate = MAX(llround(fps), 1);
    int64_t day = SECONDS_PER_DAY * rate;
    int64_t count = (frame % day + day) % day;
    int64_t seconds = count / rate;
    return g_strdup_printf("%02d:%02d:%02d:%02d", (int)(seconds / 3600), (int)(seconds / 60 % 60), (int)(seconds % 60),
                           (int)(count % rate));
}

#endif
