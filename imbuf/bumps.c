#include "imbuf/bumps.h"

#include <math.h>

/* In a normal map, blue exceeds the mean of red and green by at least this much, on average. */
#define NORMAL_MAP_BLUE 0.125

bool imbuf_is_height_map(const imbuf *image)
{
    size_t width = (size_t)image->width;
    g_autofree float *row = g_new(float, 4 * width);
    double blue = 0;
    for (int y = 0; y < image->height; y++) {
        imbuf_read_row(image, y, row);
        for (size_t x = 0; x < 4 * width; x += 4)
            blue += row[x + 2] - (row[x] + row[x + 1]) / 2;
    }
    return !(blue >= NORMAL_MAP_BLUE * image->width * image->height);
}

imbuf *imbuf_normals_of_heights(const imbuf *heights, float height, GError **error)
{
    size_t width = (size_t)heights->width;
    imbuf *normals = imbuf_new(heights->width, heights->height, 4, IMBUF_BYTE, error);
    g_autofree float *rows = g_new(float, width * 3 * 4);
    float *above = rows, *here = above + 4 * width, *below = here + 4 * width;
    for (int y = 0; normals && y < heights->height; y++) {
        imbuf_read_row(heights, (y + heights->height - 1) % heights->height, above);
        imbuf_read_row(heights, y, here);
        imbuf_read_row(heights, (y + 1) % heights->height, below);
        uint8_t(*codes)[4] = imbuf_row(normals, y);
        for (size_t x = 0; x < width; x++) {
            float tilt[3] = {here[4 * ((x + width - 1) % width)] - here[4 * ((x + 1) % width)],
                             below[4 * x] - above[4 * x], 2 / height};
            float length = sqrtf(tilt[0] * tilt[0] + tilt[1] * tilt[1] + tilt[2] * tilt[2]);
            for (int c = 0; c < 3; c++)
                codes[x][c] = (uint8_t)lrintf(127.5F * (1 + fmaxf(tilt[c] / length, -1)));
            codes[x][3] = UINT8_MAX;
        }
    }
    return normals;
}
