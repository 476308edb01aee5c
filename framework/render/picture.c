#include "framework/render/picture.h"

#include <string.h>

/* The profile's, then ours where it has none of that name. */
static GStrv collect_metadata(const tree *given, int32_t frame)
{
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    g_autofree char *number = g_strdup_printf("%d", frame);
    for (size_t i = 0; i < tree_count(given); i++)
        if (tree_item(given, i)->kind == TREE_TEXT)
            g_strv_builder_add_many(entries, tree_item(given, i)->key, tree_item(given, i)->text, NULL);
    if (!tree_get(given, "Software"))
        g_strv_builder_add_many(entries, "Software", "Gesso " PACKAGE_VERSION, NULL);
    if (!tree_get(given, "frame"))
        g_strv_builder_add_many(entries, "frame", number, NULL);
    return g_strv_builder_end(entries);
}

gesso_picture *picture_new(const profile_keys *keys, rect region, int32_t frame, GError **error)
{
    g_autoptr(gesso_picture) picture = g_new(gesso_picture, 1);
    *picture = (gesso_picture){
        .region = region,
        .color = imbuf_new(rect_width(region), rect_height(region), 4, IMBUF_HALF, error),
        .transparent = keys->render.transparent.number,
        .output = {.x = region.x0,
                   .y = region.y0,
                   .frame_width = (int)keys->render.size.numbers[0],
                   .frame_height = (int)keys->render.size.numbers[1],
                   .view = {(int)keys->color.view.number, keys->color.exposure.number},
                   .bits = keys->output.depth.number ? 16 : 8,
                   .fps = keys->render.fps.number,
                   .metadata = (const char *const *)collect_metadata(keys->output.metadata.node, frame)},
    };
    bool with_depth = (unsigned)keys->render.passes.number & PASS_DEPTH;
    if (picture->color && with_depth)
        picture->depth = imbuf_new(rect_width(region), rect_height(region), 1, IMBUF_FLOAT, error);
    return picture->color && (picture->depth || !with_depth) ? g_steal_pointer(&picture) : NULL;
}

void gesso_picture_free(gesso_picture *picture)
{
    if (!picture)
        return;
    imbuf_free(picture->color);
    imbuf_free(picture->depth);
    g_strfreev((char **)picture->output.metadata);
    g_free(picture);
}

/* Holdouts make holes even in a frame that has a background. */
static bool has_holes(const imbuf *color)
{
    enum { HALF_ONE = 0x3C00 };
    const int16_t *halves = color->pixels;
    bool holes = false;
    for (size_t i = 0; i < (size_t)color->width * (size_t)color->height; i++)
        holes |= halves[4 * i + 3] < HALF_ONE;
    return holes;
}

bool picture_write(const gesso_picture *picture, const char *path, GError **error)
{
    image_layer layers[] = {{picture->color, (const char *[]){"R", "G", "B", "A"}},
                            {picture->depth, (const char *[]){"Z"}}};
    image_output output = picture->output;
    output.layers = layers;
    output.layer_count = picture->depth ? 2 : 1;
    output.opaque = !picture->transparent && !has_holes(picture->color);
    return image_file_write(path, &output, error);
}

void gesso_picture_region(const gesso_picture *picture, int32_t region[4])
{
    region[0] = picture->region.x0;
    region[1] = picture->region.y0;
    region[2] = rect_width(picture->region);
    region[3] = rect_height(picture->region);
}

uint32_t gesso_picture_read(const gesso_picture *picture, const char *pass, float *pixels)
{
    const imbuf *image = strcmp(pass, "color") == 0   ? picture->color
                         : strcmp(pass, "depth") == 0 ? picture->depth
                                                      : NULL;
    for (int y = 0; image && pixels && y < image->height; y++)
        imbuf_read_row(image, y, pixels + (size_t)y * (size_t)image->width * (size_t)image->channels);
    return image ? (uint32_t)image->channels : 0;
}
