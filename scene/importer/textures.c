/* Textures for the glTF. Each image is passed on as it is, whatever its format. */
#include "scene/importer/importer.h"

#include <string.h>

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

/* Assimp has decoded some embedded images, into the order of bytes that a TGA has. */
static int add_as_tga(importer *self, const struct aiTexture *image)
{
    enum { TRUE_COLOR = 2, TOP_FIRST_WITH_ALPHA = 0x28 };
    const uint8_t header[18] = {[2] = TRUE_COLOR,        [12] = (uint8_t)image->mWidth,  (uint8_t)(image->mWidth >> 8),
                                (uint8_t)image->mHeight, (uint8_t)(image->mHeight >> 8), 32,
                                TOP_FIRST_WITH_ALPHA};
    GString *file = g_string_new_len((const char *)header, sizeof header);
    g_string_append_len(file, (const char *)image->pcData, (gssize)4 * image->mWidth * image->mHeight);
    return glb_view(self, file->str, file->len);
}

/* An empty URI is a missing image. */
static json_t *make_image(importer *self, const char *name)
{
    const struct aiTexture *embedded = find_embedded(self, name);
    if (embedded)
        return json_pack("{si}", "bufferView",
                         embedded->mHeight ? add_as_tga(self, embedded)
                                           : glb_view(self, embedded->pcData, embedded->mWidth));
    const char *path = files_find(self, files_lookup_texture(self, name), "texture");
    const char *problem = path ? lookup_check_texture(path) : "is missing";
    if (problem)
        glb_warn(self, "the texture %s %s", name, problem);
    return json_pack("{so}", "uri", problem ? json_string("") : glb_uri(path));
}

int texture_add(importer *self, const char *name, int sampler)
{
    if (!name)
        return -1;
    int index = GPOINTER_TO_INT(g_hash_table_lookup(self->textures, name)) - 1;
    if (index < 0) {
        json_t *image = make_image(self, name);
        json_object_set_new(image, "name", glb_text(base_name(name)));
        index = glb_add(self, "images", image);
        g_hash_table_insert(self->textures, g_strdup(name), GINT_TO_POINTER(index + 1));
    }
    return glb_add(self, "textures", json_pack("{si si}", "source", index, "sampler", sampler));
}
