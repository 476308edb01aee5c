#include "framework/overlay/burn_in.h"

#include "base/file.h"

#include <string.h>

enum { TEXT_SIZE = 18, PADDING = 8, SECONDS_PER_DAY = 86400 };

#define TEXT_FILL 0.95     /* Text shrinks until it takes this share of the bar, */
#define MIN_TEXT_SCALE 0.4 /* but no further than to this share of its size. */
#define BAR_COLOR 0x000000E0U
#define TEXT_COLOR 0xF0F0F0FFU

/* A non-drop-frame SMPTE timecode, in which frame 0 is midnight. The caller frees it. */
static char *timecode(int32_t frame, double fps)
{
    int64_t rate = MAX(llround(fps), 1);
    int64_t day = SECONDS_PER_DAY * rate;
    int64_t count = (frame % day + day) % day;
    int64_t seconds = count / rate;
    return g_strdup_printf("%02d:%02d:%02d:%02d", (int)(seconds / 3600), (int)(seconds / 60 % 60), (int)(seconds % 60),
                           (int)(count % rate));
}

/* Replaces fields such as {frame}. It makes one pass, so a scene's name that looks like a field is left alone. */
static char *fill_in(const char *pattern, const prepared_scene *prepared, const profile_keys *keys, int32_t frame,
                     double seconds)
{
    size_t triangles;
    size_t objects = prepared_count(prepared, &triangles);
    const struct {
        const char *name;
        char *text;
    } fields[] = {
        {"{scene}", file_stem(prepared->scene->path)},
        {"{camera}", g_strdup(prepared->camera < 0 ? "" : prepared->scene->nodes[prepared->camera].name)},
        {"{engine}", g_strdup(keys->engine.text)},
        {"{frame}", g_strdup_printf("%d", frame)},
        {"{timecode}", timecode(frame, keys->render.fps.number)},
        {"{samples}", g_strdup_printf("%d", (int)keys->render.samples.number)},
        {"{milliseconds}", g_strdup_printf("%.0f", 1000 * seconds)},
        {"{objects}", g_strdup_printf("%zu", objects)},
        {"{triangles}", g_strdup_printf("%zu", triangles)},
    };
    GString *text = g_string_new(NULL);
    while (*pattern) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(fields) && !g_str_has_prefix(pattern, fields[i].name))
            i++;
        bool known = i < G_N_ELEMENTS(fields);
        g_string_append_len(text, known ? fields[i].text : pattern, known ? -1 : 1);
        pattern += known ? strlen(fields[i].name) : 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_free(fields[i].text);
    return g_string_free(text, false);
}

void burn_in_draw(const overlay_buffer *target, font *label_font, const prepared_scene *prepared,
                  const profile_keys *keys, int32_t frame, double seconds)
{
    g_autofree char *left_text = fill_in(keys->overlay.text.text, prepared, keys, frame, seconds);
    g_autofree char *right_text = fill_in("  {frame}  {timecode}", prepared, keys, frame, seconds);
    rect bar = target->frame;
    int padding = overlay_scaled_length(target, PADDING);
    text_place left = {TEXT_SIZE, bar.x0 + 2 * padding, bar.y1 - padding, 0, 1};
    text_place right = {TEXT_SIZE, bar.x1 - 2 * padding, left.y, 1, 1};
    double needed = rect_width(text_box(label_font, target, left_text, left)) +
                    rect_width(text_box(label_font, target, right_text, right));
    right.size *= CLAMP(TEXT_FILL * (right.x - left.x) / needed, MIN_TEXT_SCALE, 1);
    left.size = right.size;

    bar.y0 = text_box(label_font, target, left_text, left).y0 - padding;
    overlay_mark_rect(target, bar);
    overlay_paint(target, BAR_COLOR);
    text_mark(label_font, target, left_text, left);
    text_mark(label_font, target, right_text, right);
    overlay_paint(target, TEXT_COLOR);
}
