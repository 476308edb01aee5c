#include "framework/overlay/burn_in.h"

#include "base/file.h"

#include <string.h>

enum { TEXT_SIZE = 18, PADDING = 8 };

/* SMPTE's without dropped frames, in which frame 0 is midnight. */
static char *timecode(int32_t frame, double fps)
{
    int64_t rate = MAX(llround(fps), 1), day = 86400 * rate, count = (frame % day + day) % day, seconds = count / rate;
    return g_strdup_printf("%02d:%02d:%02d:%02d", (int)(seconds / 3600), (int)(seconds / 60 % 60), (int)(seconds % 60),
                           (int)(count % rate));
}

/* In one sweep, so that a name which holds a field stays as it is. */
static char *fill_in(const char *pattern, const prepared_scene *prepared, const profile_keys *keys, int32_t frame,
                     double seconds)
{
    size_t triangles, objects = prepared_count(prepared, &triangles);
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

void burn_in_draw(const sheet *target, font *letters, const prepared_scene *prepared, const profile_keys *keys,
                  int32_t frame, double seconds)
{
    g_autofree char *own = fill_in(keys->overlay.text.text, prepared, keys, frame, seconds),
                    *number = fill_in("  {frame}  {timecode}", prepared, keys, frame, seconds);
    rect bar = target->frame;
    int padding = sheet_pixels(target, PADDING);
    text_place left = {TEXT_SIZE, bar.x0 + 2 * padding, bar.y1 - padding, 0, 1},
               right = {TEXT_SIZE, bar.x1 - 2 * padding, left.y, 1, 1};
    double needed =
        rect_width(text_box(letters, target, own, left)) + rect_width(text_box(letters, target, number, right));
    left.size = right.size *= CLAMP(0.95 * (right.x - left.x) / needed, 0.4, 1);

    bar.y0 = text_box(letters, target, own, left).y0 - padding;
    sheet_mark_rect(target, bar);
    sheet_paint(target, 0x000000E0);
    text_mark(letters, target, own, left);
    text_mark(letters, target, number, right);
    sheet_paint(target, 0xF0F0F0FF);
}
