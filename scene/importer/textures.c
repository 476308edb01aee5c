/*
 * Textures for the glTF. An image that libgesso reads is passed on as it is. One of another format, or one whose
 * channels glTF wants packed differently, is decoded and embedded as a PNG, by imbuf's codec module. A height map
 * becomes a normal map.
 */
#include "scene/importer/importer.h"

#include "base/file.h"
#include "imbuf/module/image_codecs.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

/* A white texel is this many texels of height above a black one. */
#define BUMP_HEIGHT 4

/* In a normal map, blue exceeds the mean of red and green by at least this many codes, on average. */
enum { NORMAL_MAP_BLUE = 32 };

enum { BLUE = 2, ALPHA = 3 };

typedef struct {
    const char *path; /* Unless it is embedded. */
    const void *data; /* NULL if it is missing. */
    size_t size;
    rgba8_image raw; /* If Assimp has decoded it. */
} texture_source;

static const char *base_name(const char *name)
{
    for (const char *separator; (separator = strpbrk(name, "/\\"));)
        name = separator + 1;
    return name;
}

/* An embedded texture is named by a star and its index, or by the name that its file once had. */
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

static texture_source map_file(importer *self, const char *name)
{
    const char *path = files_find(self, files_lookup_texture(self, name), "texture");
    GMappedFile *file = path ? g_mapped_file_new(path, false, NULL) : NULL;
    if (file && g_mapped_file_get_length(file))
        return (texture_source){path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    glb_warn(self, "the texture %s is %s", name, path ? "empty, or can't be read" : "missing");
    return (texture_source){0};
}

static texture_source find_source(importer *self, const char *name)
{
    const struct aiTexture *embedded = find_embedded(self, name);
    texture_source found = {0};
    if (embedded && embedded->mHeight) {
        found.raw = (rgba8_image){(int)embedded->mWidth, (int)embedded->mHeight,
                                  g_malloc_n(embedded->mWidth, 4 * (size_t)embedded->mHeight), true};
        for (size_t i = 0; i < (size_t)embedded->mWidth * embedded->mHeight; i++)
            memcpy(found.raw.pixels[i],
                   (const uint8_t[]){embedded->pcData[i].r, embedded->pcData[i].g, embedded->pcData[i].b,
                                     embedded->pcData[i].a},
                   4);
    } else if (embedded) {
        found = (texture_source){NULL, embedded->pcData, embedded->mWidth};
    } else {
        found = map_file(self, name);
    }
    return found;
}

/* Whether libgesso reads the format itself. The importer decides this alone, so as not to load the codecs. */
static bool is_native(const texture_source *from)
{
    static const char *const signatures[] = {"\x89PNG", "\xFF\xD8\xFF", "RIFF", "II*", "II+", "MM", "v/1\x01", "#?"};
    for (size_t i = 0; from->size > 4 && i < G_N_ELEMENTS(signatures); i++)
        if (memcmp(from->data, signatures[i], strlen(signatures[i])) == 0)
            return true;
    return false;
}

/* Loads the module on the first call. */
static const image_codecs *codecs(const importer *self)
{
    static const image_codecs *loaded;
    if (!loaded) {
        void *module = dlopen(g_build_filename(self->home, IMAGE_CODECS_MODULE, NULL), RTLD_LAZY);
        loaded = module ? dlsym(module, IMAGE_CODECS_SYMBOL) : NULL;
    }
    if (!loaded)
        refuse("a texture cannot be converted: %s", dlerror());
    return loaded;
}

/* The result has no pixels if the texture is missing, damaged or of an unknown format. */
static rgba8_image decode(const importer *self, const texture_source *from)
{
    return from->data ? codecs(self)->decode(from->data, from->size) : from->raw;
}

static rgba8_image read_texels(importer *self, const char *name)
{
    texture_source from = name ? find_source(self, name) : (texture_source){0};
    rgba8_image image = decode(self, &from);
    if (from.data && !image.pixels)
        glb_warn(self,
                 "the texture %s is left out: for this use it must be a whole PNG, JPEG, TGA, BMP, PSD, TIFF or WebP",
                 name);
    return image;
}

/* Embeds an image as a PNG, frees its pixels, and returns its JSON. */
static json_t *encode(importer *self, rgba8_image image)
{
    g_autoptr(GBytes) png = codecs(self)->encode_png(&image);
    if (!png)
        refuse("a texture cannot be converted: out of memory");
    g_free(image.pixels);
    return json_pack("{si}", "bufferView", glb_view(self, g_bytes_get_data(png, NULL), g_bytes_get_size(png)));
}

/* Each image is made once, and kept under a key that says what from. Returns a texture of that image, or -1. */
static int find_texture(importer *self, const char *key, int sampler)
{
    int image = GPOINTER_TO_INT(g_hash_table_lookup(self->textures, key)) - 1;
    return image < 0 ? -1 : glb_add(self, "textures", json_pack("{si si}", "source", image, "sampler", sampler));
}

static int add_texture(importer *self, char *key, const char *name, json_t *image, int sampler)
{
    json_object_set_new(image, "name", glb_text(base_name(name)));
    g_hash_table_insert(self->textures, key, GINT_TO_POINTER(glb_add(self, "images", image) + 1));
    return find_texture(self, key, sampler);
}

/* An empty URI is a missing image. */
int texture_plain(importer *self, const char *name, int sampler)
{
    char *key = g_strconcat("plain\n", name, NULL);
    int known = name ? find_texture(self, key, sampler) : -1;
    if (!name || known >= 0)
        return known;
    texture_source from = find_source(self, name);
    rgba8_image image = is_native(&from) ? (rgba8_image){0} : decode(self, &from);
    if (from.data && !is_native(&from) && !image.pixels)
        glb_warn(self, "the texture %s is damaged, or not a PNG, JPEG, TGA, BMP, PSD, TIFF, WebP, HDR or EXR", name);
    json_t *json;
    if (image.pixels)
        json = encode(self, image);
    else if (!is_native(&from))
        json = json_pack("{ss}", "uri", "");
    else if (from.path)
        json = json_pack("{so}", "uri", glb_uri(from.path));
    else
        json = json_pack("{si}", "bufferView", glb_view(self, from.data, from.size));
    return add_texture(self, key, name, json, sampler);
}

/* The nearest texel, with `image` stretched to the size of `whole`. A missing image is white. */
static const uint8_t *texel_at(rgba8_image image, int64_t x, int64_t y, rgba8_image whole)
{
    return image.pixels ? image.pixels[y * image.height / whole.height * image.width + x * image.width / whole.width]
                        : (const uint8_t *)"\xFF\xFF\xFF\xFF";
}

/*
 * Replaces one channel of the first image with the second's red. For ALPHA, the second's alpha is used if it has one.
 */
static int pack(importer *self, const char *first, const char *second, int channel, int sampler)
{
    char *key = g_strdup_printf("packed %d\n%s\n%s", channel, first ? first : "", second ? second : "");
    int known = find_texture(self, key, sampler);
    if (known >= 0)
        return known;
    rgba8_image base = read_texels(self, first);
    rgba8_image added = read_texels(self, second);
    if (!base.pixels && (!added.pixels || (first && channel == ALPHA)))
        return -1;
    rgba8_image both = {MAX(base.pixels ? base.width : 0, added.pixels ? added.width : 0),
                        MAX(base.pixels ? base.height : 0, added.pixels ? added.height : 0)};
    both.pixels = g_malloc_n((size_t)both.width * (size_t)both.height, 4);
    for (int64_t i = 0; i < (int64_t)both.width * both.height; i++) {
        memcpy(both.pixels[i], texel_at(base, i % both.width, i / both.width, both), 4);
        both.pixels[i][channel] =
            texel_at(added, i % both.width, i / both.width, both)[channel == ALPHA && added.has_alpha ? ALPHA : 0];
    }
    g_free(base.pixels);
    g_free(added.pixels);
    return add_texture(self, key, first ? first : second, encode(self, both), sampler);
}

int texture_with_alpha(importer *self, const char *color, const char *alpha, int sampler)
{
    int packed = alpha && g_strcmp0(color, alpha) != 0 ? pack(self, color, alpha, ALPHA, sampler) : -1;
    return packed >= 0 ? packed : texture_plain(self, color, sampler);
}

int texture_of_metal(importer *self, const char *roughness, const char *metallic, int sampler)
{
    return !roughness && !metallic ? -1 : pack(self, roughness, metallic, BLUE, sampler);
}

static bool is_height_map(rgba8_image image)
{
    int64_t blue = 0;
    int64_t count = (int64_t)image.width * image.height;
    for (int64_t i = 0; i < count; i++)
        blue += image.pixels[i][2] - (image.pixels[i][0] + image.pixels[i][1]) / 2;
    return blue < NORMAL_MAP_BLUE * count;
}

/* A tangent-space normal map, by central differences that wrap around the edges. */
static rgba8_image normals_of(rgba8_image heights)
{
    int64_t width = heights.width;
    int64_t height = heights.height;
    rgba8_image normals = {heights.width, heights.height, g_malloc_n((size_t)(width * height), 4)};
    for (int64_t i = 0; i < width * height; i++) {
        int64_t x = i % width;
        int64_t y = i / width;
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

/* Exporters put both height maps and normal maps into the bump slot. */
int texture_of_bumps(importer *self, const char *name, int sampler)
{
    char *key = g_strconcat("bumps\n", name, NULL);
    int known = name ? find_texture(self, key, sampler) : -1;
    if (!name || known >= 0)
        return known;
    rgba8_image image = read_texels(self, name);
    known = !image.pixels          ? -1
            : is_height_map(image) ? add_texture(self, key, name, encode(self, normals_of(image)), sampler)
                                   : texture_plain(self, name, sampler);
    g_free(image.pixels);
    return known;
}
