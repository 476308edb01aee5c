/*
 * Decodes a TGA, a BMP, a PSD or another image that imbuf has no codec for. stb_image is not hardened against damaged
 * files, which is why it runs in this process and not in libgesso's.
 */
#include "scene/importer/importer.h"

#include "scene/import.h"

#include <stb/stb_image.h>

void image_convert(FILE *from, FILE *to)
{
    int width, height, channels;
    uint8_t *pixels = stbi_load_from_file(from, &width, &height, &channels, 4);
    if (!pixels)
        refuse("it is damaged, or not a PNG, JPEG, TGA, BMP, PSD, TIFF, WebP, Radiance HDR or EXR image");
    imported_image header = {width, height, channels == 2 || channels == 4};
    if (fwrite(&header, sizeof header, 1, to) != 1 ||
        fwrite(pixels, 4 * (size_t)width, (size_t)height, to) != (size_t)height || fflush(to) != 0)
        refuse("there is not enough memory to decode it");
}
