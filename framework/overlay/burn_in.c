#include "framework/overlay/burn_in.h"

#include "base/file.h"
#include "imbuf/image_options.h"
#include "imbuf/overlay.h"
#include "imbuf/timecode.h"

#include <string.h>

enum { TEXT_SIZE = 18, PADDING = 8 };

#define TEXT_FILL 0.95     /* Text shrinks until it takes this share of the bar, */
#define MIN_TEXT_SCALE 0.4 /* but no further than to this share of its size. */
#define BAR_COLOR 0x000000E0U
#define TEXT_COLOR 0xF0F0F0FFU

/* The profile's metadata comes before the picture's. The caller frees the text, which is NULL if there is none. */
static char *find_metadata(const burn_in_desc *desc, const char *name)
{
    const char *given = setting_text_for(&desc->keys->output.metadata, name);
    return g_strdup(given ? given : layered_text(desc->picture, name));
}

static char *describe_lens(const layered_image *picture)
{
    for (unsigned i = 0; i < picture->attributes->len; i++) {
        const image_attribute *each = picture->attributes->pdata[i];
        if (each->count == 1 && strcmp(each->name, FOCAL_LENGTH_ATTRIBUTE) == 0)
            return g_strdup_printf("%.0f mm", each->numbers[0]);
    }
    return g_strdup("");
}

/* Those that only a render has. */
static char *find_scene_field(const burn_in_desc *desc, const char *name)
{
    const prepared_scene *prepared = desc->prepared;
    size_t triangles;
    size_t objects = prepared_count(prepared, &triangles);
    if (strcmp(name, "camera") == 0)
        return g_strdup(prepared->camera < 0 ? "" : prepared->scene->nodes[prepared->camera].name);
    if (strcmp(name, "engine") == 0)
        return g_strdup(desc->keys->engine.text);
    if (strcmp(name, "samples") == 0)
        return g_strdup_printf("%d", (int)desc->keys->render.samples.number);
    if (strcmp(name, "milliseconds") == 0)
        return g_strdup_printf("%.0f", 1000 * desc->seconds);
    if (strcmp(name, "objects") == 0 || strcmp(name, "triangles") == 0)
        return g_strdup_printf("%zu", *name == 'o' ? objects : triangles);
    return NULL;
}

static char *find_field(const burn_in_desc *desc, const char *name)
{
    const setting *fps = &desc->keys->render.fps;
    if (strcmp(name, "scene") == 0)
        return file_stem(desc->path);
    if (strcmp(name, "frame") == 0)
        return g_strdup_printf("%d", desc->frame);
    if (strcmp(name, "timecode") == 0)
        return timecode_of(desc->frame,
                           setting_is_default(fps) && desc->picture->fps > 0 ? desc->picture->fps : fps->number);
    if (strcmp(name, "lens") == 0 && !setting_has_key(&desc->keys->output.metadata, name))
        return describe_lens(desc->picture);
    char *text = desc->prepared ? find_scene_field(desc, name) : NULL;
    return text ? text : find_metadata(desc, name);
}

static gboolean append_field(const GMatchInfo *match, GString *text, void *desc)
{
    g_autofree char *whole = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    g_autofree char *value = find_field(desc, name);
    g_autofree char *valid = g_utf8_make_valid(value ? value : whole, -1);
    g_string_append(text, valid);
    return false;
}

/* Replaces fields such as {frame}. It makes one pass, so a scene's name that looks like a field is left alone. */
static char *fill_in(const char *pattern, const burn_in_desc *desc)
{
    g_autoptr(GRegex) field = g_regex_new("\\{([^{}]+)\\}", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(field, pattern, -1, 0, 0, append_field, (void *)desc, NULL);
}

double overlay_scale_for(const profile_keys *keys, rect frame)
{
    return setting_number_or(&keys->overlay.scale, MAX(rect_height(frame) / 1080.0, 1));
}

void burn_in_draw(const overlay_buffer *target, font *label_font, const burn_in_desc *desc)
{
    g_autofree char *left_text = fill_in(desc->keys->overlay.text.text, desc);
    g_autofree char *right_text = fill_in("  {frame}  {timecode}", desc);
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

bool burn_in_add(const burn_in_desc *desc, layered_image *picture, GError **error)
{
    rect frame = picture->frame;
    if (!rect_equal(picture->region, frame) && !layered_crop(picture, frame, error))
        return false;
    g_autoptr(font) label_font = font_new(desc->keys->overlay.font.text, error);
    g_autoptr(overlay_buffer) over =
        label_font ? overlay_buffer_new(frame, frame, overlay_scale_for(desc->keys, frame), error) : NULL;
    if (over)
        burn_in_draw(over, label_font, desc);
    return over && layered_add(picture, OVERLAY_LAYER, overlay_channels, g_steal_pointer(&over->pixels));
}
