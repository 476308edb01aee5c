/* Recovers what Assimp 5.2 drops from an FBX, text or binary: the weights of blend shapes, and nodes' visibility. */
#include "scene/importer/importer.h"

#include <string.h>

/* Up to `end`. A binary name is a string of a stated length that ends in its class. A text has the class first. */
static char *name_before(const char *start, const char *end)
{
    static const char binary[] = "\0\1SubDeformer", text[] = "\"SubDeformer::";
    enum { FARTHEST = 4096 };
    for (const char *at = end - sizeof binary; at > start && end - at < FARTHEST; at--) {
        if (memcmp(at, text, strlen(text)) == 0)
            return g_strndup(at + strlen(text), strcspn(at + strlen(text), "\""));
        const char *name = at;
        while (memcmp(at, binary, sizeof binary - 1) == 0 && name > start && name[-1] != 0)
            name--;
        if (name < at)
            return g_strndup(name, (size_t)(at - name));
    }
    return NULL;
}

/* A weight is the DeformPercent that follows the name of its channel. */
static GHashTable *read_weights(GBytes *file)
{
    static const char key[] = "DeformPercent";
    GHashTable *weights = g_hash_table_new(g_str_hash, g_str_equal);
    size_t size;
    const char *start = g_bytes_get_data(file, &size), *end = start + size;
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), key, strlen(key))); at += strlen(key)) {
        const char *value = at + strlen(key);
        double percent = *value == ':' ? g_ascii_strtod(value + 1, NULL) : 0;
        if (*value == 'D' && (size_t)(end - value) > sizeof percent)
            memcpy(&percent, value + 1, sizeof percent);
        char *name = percent != 0 && at - start > 64 ? name_before(start, at) : NULL;
        const char *dot = name ? strrchr(name, '.') : NULL; /* Maya puts the deformer's name before the channel's. */
        if (name)
            g_hash_table_insert(weights, dot ? (char *)dot + 1 : name, g_memdup2(&percent, sizeof percent));
    }
    return weights;
}

float fbx_shape_weight(importer *self, const struct aiAnimMesh *shape)
{
    if (!self->shape_weights)
        self->shape_weights = read_weights(self->file);
    const char *dot = strrchr(shape->mName.data, '.');
    const double *percent = g_hash_table_lookup(self->shape_weights, dot ? dot + 1 : shape->mName.data);
    return percent ? (float)(*percent / 100) : 0;
}

/* Assimp skips a property whose type is Visibility, so that becomes Number. The padding keeps every offset. */
GBytes *fbx_mend(GBytes *file)
{
    static const char name[] = "Visibility", as_text[] = "Number\"    ", as_binary[sizeof name] = "Number";
    enum { LENGTH = sizeof name - 1, LONGEST_GAP = 8 };
    size_t size = g_bytes_get_size(file);
    char *start = g_memdup2(g_bytes_get_data(file, NULL), size), *end = start + size, *last = NULL;
    for (char *at = start; (at = memmem(at, (size_t)(end - at), name, LENGTH)); at += LENGTH) {
        bool is_type = last && at - last <= LENGTH + LONGEST_GAP && at + LENGTH < end;
        if (is_type && at[LENGTH] == '"')
            memcpy(at, as_text, LENGTH + 1);
        else if (is_type && at[LENGTH] == 'S')
            memcpy(at, as_binary, LENGTH);
        last = at;
    }
    return g_bytes_new_take(start, size);
}
