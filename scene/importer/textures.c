/* Passes on the images that libgesso reads. Any other, and any that glTF wants packed differently, becomes a PNG. */
#include "scene/importer/importer.h"

#include "base/file.h"

#include <math.h>
#include <spng.h>
#include <stb/stb_image.h>
#include <string.h>

/* A white texel is this many texels of height above a black one. */
#define BUMP_HEIGHT 4

typedef struct {
    int width, height;
    uint8_t (*pixels)[4];
    bool has_alpha;
} texels;

typedef struct {
    const char *path; /* Unless it is embedded. */
    const void *data; /* NULL if it is missing. */
    size_t size;
    texels raw; /* If Assimp has decoded it. */
} source;

static const char *base_name(const char *name)
{
    for (const char *separator; (separator = strpbrk(name, "/\\"));)
        name = separator + 1;
    return name;
}

/* Its name is a star and its index, or the file's that it once was. */
static const struct aiTexture *find_embedded(const importer *self, const char *name)
{
    for (unsigned i = 0; i < self->scene->mNumTextures; i++) {
        const struct aiTexture *each = self->scene->mTextures[i];
        if (*name == '*' ? g_ascii_strtoull(name + 1, NULL, 10) == i
                         : strcmp(base_name(each->mFilename.data), base_name(name)) == 0)
            return each;
    }
    return NULL;
}

static source map_file(importer *self, const char *name)
{
    const char *path = source_find(self, source_lookup_texture(self, name), "texture");
    GMappedFile *file = path ? g_mapped_file_new(path, false, NULL) : NULL;
    if (file && g_mapped_file_get_length(file))
        return (source){path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    glb_warn(self, "the texture %s is %s", name, path ? "empty, or can't be read" : "missing");
    return (source){0};
}

static source find_source(importer *self, const char *name)
{
    const struct aiTexture *embedded = find_embedded(self, name);
    source found = {0};
    if (embedded && embedded->mHeight) {
        found.raw = (texels){(int)embedded->mWidth, (int)embedded->mHeight,
                             g_malloc_n(embedded->mWidth, 4 * (size_t)embedded->mHeight), true};
        for (size_t i = 0; i < (size_t)embedded->mWidth * embedded->mHeight; i++)
            memcpy(found.raw.pixels[i],
                   (const uint8_t[]){embedded->pcData[i].r, embedded->pcData[i].g, embedded->pcData[i].b,
                                     embedded->pcData[i].a},
                   4);
    } else if (embedded) {
        found = (source){NULL, embedded->pcData, embedded->mWidth};
    } else {
        found = map_file(self, name);
    }
    return found;
}

static bool is_native(const source *from)
{
    static const char *const signs[] = {"\x89PNG", "\xFF\xD8\xFF", "RIFF", "II*", "II+", "MM", "v/1\x01", "#?"};
    for (size_t i = 0; from->size > 4 && i < G_N_ELEMENTS(signs); i++)
        if (memcmp(from->data, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

/* It has no pixels if it is missing, or of a format that stb_image lacks. */
static texels decode(const source *from)
{
    texels image = from->raw;
    int channels = 0;
    if (from->data && from->size < INT32_MAX) {
        image.pixels =
            (void *)stbi_load_from_memory(from->data, (int)from->size, &image.width, &image.height, &channels, 4);
        image.has_alpha = channels % 2 == 0;
    }
    return image;
}

static texels read_texels(importer *self, const char *name)
{
    source from = name ? find_source(self, name) : (source){0};
    texels image = decode(&from);
    if (from.data && !image.pixels)
        glb_warn(self, "the texture %s is left out: for this use it must be a whole PNG, JPEG, TGA, BMP or PSD", name);
    return image;
}

static json_t *encode(importer *self, texels image)
{
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(png, SPNG_IMG_COMPRESSION_LEVEL, 0);
    spng_set_ihdr(
        png, &(struct spng_ihdr){(uint32_t)image.width, (uint32_t)image.height, 8, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA});
    int failure = spng_encode_image(png, image.pixels, 4 * (size_t)image.width * (size_t)image.height, SPNG_FMT_PNG,
                                    SPNG_ENCODE_FINALIZE);
    size_t size;
    g_autofree void *bytes = failure ? NULL : spng_get_png_buffer(png, &size, &failure);
    if (!bytes)
        refuse("a texture cannot be converted: %s", spng_strerror(failure));
    spng_ctx_free(png);
    g_free(image.pixels);
    return json_pack("{si}", "bufferView", glb_view(self, bytes, size));
}

/* Images are made once, and known by a recipe. These two return the texture, or -1. */
static int recall(importer *self, const char *recipe, int sampler)
{
    int image = GPOINTER_TO_INT(g_hash_table_lookup(self->textures, recipe)) - 1;
    return image < 0 ? -1 : glb_add(self, "textures", json_pack("{si si}", "source", image, "sampler", sampler));
}

static int remember(importer *self, char *recipe, const char *name, json_t *image, int sampler)
{
    json_object_set_new(image, "name", glb_text(base_name(name)));
    g_hash_table_insert(self->textures, recipe, GINT_TO_POINTER(glb_add(self, "images", image) + 1));
    return recall(self, recipe, sampler);
}

/* An empty URI is a missing image. */
int texture_plain(importer *self, const char *name, int sampler)
{
    char *recipe = g_strconcat("plain\n", name, NULL);
    int known = name ? recall(self, recipe, sampler) : -1;
    if (!name || known >= 0)
        return known;
    source from = find_source(self, name);
    texels image = is_native(&from) ? (texels){0} : decode(&from);
    if (from.data && !is_native(&from) && !image.pixels)
        glb_warn(self, "the texture %s is damaged, or not a PNG, JPEG, TGA, BMP, PSD, TIFF, WebP, HDR or EXR", name);
    return remember(self, recipe, name,
                    image.pixels        ? encode(self, image)
                    : !is_native(&from) ? json_pack("{ss}", "uri", "")
                    : from.path         ? json_pack("{so}", "uri", glb_uri(from.path))
                                        : json_pack("{si}", "bufferView", glb_view(self, from.data, from.size)),
                    sampler);
}

static const uint8_t *texel_at(texels image, int64_t x, int64_t y, texels whole)
{
    return image.pixels ? image.pixels[y * image.height / whole.height * image.width + x * image.width / whole.width]
                        : (const uint8_t *)"\xFF\xFF\xFF\xFF";
}

/* The second's grey, or its alpha if it has one and that is the channel, goes into a channel of the first. */
static int pack(importer *self, const char *first, const char *second, int channel, int sampler)
{
    char *recipe = g_strdup_printf("packed %d\n%s\n%s", channel, first ? first : "", second ? second : "");
    int known = recall(self, recipe, sampler);
    if (known >= 0)
        return known;
    texels base = read_texels(self, first), added = read_texels(self, second);
    if (!base.pixels && (!added.pixels || (first && channel == 3)))
        return -1;
    texels both = {MAX(base.pixels ? base.width : 0, added.pixels ? added.width : 0),
                   MAX(base.pixels ? base.height : 0, added.pixels ? added.height : 0)};
    both.pixels = g_malloc_n((size_t)both.width * (size_t)both.height, 4);
    for (int64_t i = 0; i < (int64_t)both.width * both.height; i++) {
        memcpy(both.pixels[i], texel_at(base, i % both.width, i / both.width, both), 4);
        both.pixels[i][channel] =
            texel_at(added, i % both.width, i / both.width, both)[channel == 3 && added.has_alpha ? 3 : 0];
    }
    g_free(base.pixels), g_free(added.pixels);
    return remember(self, recipe, first ? first : second, encode(self, both), sampler);
}

int texture_with_alpha(importer *self, const char *color, const char *alpha, int sampler)
{
    int packed = alpha && g_strcmp0(color, alpha) != 0 ? pack(self, color, alpha, 3, sampler) : -1;
    return packed >= 0 ? packed : texture_plain(self, color, sampler);
}

int texture_of_metal(importer *self, const char *roughness, const char *metallic, int sampler)
{
    return !roughness && !metallic ? -1 : pack(self, roughness, metallic, 2, sampler);
}

static bool is_grey(texels image)
{
    int64_t blue = 0, count = (int64_t)image.width * image.height;
    for (int64_t i = 0; i < count; i++)
        blue += image.pixels[i][2] - (image.pixels[i][0] + image.pixels[i][1]) / 2;
    return blue < 32 * count;
}

static texels normals_of(texels heights)
{
    int64_t width = heights.width, height = heights.height;
    texels normals = {heights.width, heights.height, g_malloc_n((size_t)(width * height), 4)};
    for (int64_t i = 0; i < width * height; i++) {
        int64_t x = i % width, y = i / width;
        float tilt[3] = {
            (float)(heights.pixels[i - x + (x + width - 1) % width][0] - heights.pixels[i - x + (x + 1) % width][0]),
            (float)(heights.pixels[(y + 1) % height * width + x][0] -
                    heights.pixels[(y + height - 1) % height * width + x][0]),
            2 * 255.0F / BUMP_HEIGHT};
        for (int c = 0; c < 3; c++)
            normals.pixels[i][c] = (uint8_t)lroundf(127.5F * (1 + tilt[c] / hypotf(hypotf(tilt[0], tilt[1]), tilt[2])));
        normals.pixels[i][3] = 255;
    }
    return normals;
}

/* Exporters put either kind into the slot for bumps. */
int texture_of_bumps(importer *self, const char *name, int sampler)
{
    char *recipe = g_strconcat("bumps\n", name, NULL);
    int known = name ? recall(self, recipe, sampler) : -1;
    if (!name || known >= 0)
        return known;
    texels image = read_texels(self, name);
    known = !image.pixels    ? -1
            : is_grey(image) ? remember(self, recipe, name, encode(self, normals_of(image)), sampler)
                             : texture_plain(self, name, sampler);
    g_free(image.pixels);
    return known;
}
