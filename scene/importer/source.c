/*
 * Has Assimp read the scene. Assimp opens no file itself: callbacks serve it each file from memory, after the path has
 * been checked (files.c) and the bytes mended (collada.c). This file also finds the scene's unit and up axis.
 */
#include "scene/importer/importer.h"

#include "base/file.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <math.h>
#include <string.h>

typedef struct {
    struct aiFile calls;
    GBytes *bytes;
    size_t place;
} open_file;

static size_t size_of(struct aiFile *file)
{
    return g_bytes_get_size(((open_file *)file)->bytes);
}

static size_t tell(struct aiFile *file)
{
    return ((open_file *)file)->place;
}

static size_t read_items(struct aiFile *file, char *out, size_t size, size_t count)
{
    open_file *self = (open_file *)file;
    count = size ? MIN(count, (size_of(file) - self->place) / size) : 0;
    if (count)
        memcpy(out, (const char *)g_bytes_get_data(self->bytes, NULL) + self->place, count * size);
    self->place += count * size;
    return count;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    size_t place = offset + (origin == aiOrigin_CUR ? tell(file) : origin == aiOrigin_END ? size_of(file) : 0);
    if (place > size_of(file))
        return aiReturn_FAILURE;
    ((open_file *)file)->place = place;
    return aiReturn_SUCCESS;
}

/* Looks up every texture, even of kinds that Gesso doesn't draw, so that the list of the scene's files is complete. */
static void name_textures(importer *self)
{
    for (unsigned i = 0; i < self->scene->mNumMaterials; i++) {
        const struct aiMaterial *material = self->scene->mMaterials[i];
        for (unsigned n = 0; n < material->mNumProperties; n++) {
            const struct aiMaterialProperty *property = material->mProperties[n];
            struct aiString name = {0};
            if (strcmp(property->mKey.data, _AI_MATKEY_TEXTURE_BASE) == 0)
                aiGetMaterialString(material, _AI_MATKEY_TEXTURE_BASE, property->mSemantic, property->mIndex, &name);
            if (name.length)
                files_lookup_texture(self, name.data);
        }
    }
}

typedef struct {
    importer *importer;
    GHashTable *contents; /* By path. */
    char *missing;        /* The first name that has failed since a file was last opened. */
} file_server;

static char *last_part(const char *name)
{
    return g_path_get_basename(g_strdelimit(g_strdup(name), "\\", '/'));
}

/* Assimp tries several spellings of a name. */
static void note_attempt(file_server *self, const char *name, bool is_found)
{
    if (is_found && self->missing && strcmp(last_part(self->missing), last_part(name)) != 0)
        glb_warn(self->importer, "the file %s is missing, so Assimp went on with %s", self->missing, name);
    if (is_found)
        self->missing = NULL;
    else if (!self->missing)
        self->missing = g_strdup(name);
}

static struct aiFile *open_named(struct aiFileIO *io, const char *name, const char *mode G_GNUC_UNUSED)
{
    file_server *self = (file_server *)(void *)io->UserData;
    importer *owner = self->importer;
    bool is_main = strcmp(name, owner->path) == 0;
    g_autofree char *folder = g_path_get_dirname(owner->path);
    const char *own = g_str_has_prefix(name, folder) && name[strlen(folder)] == '/' ? name + strlen(folder) + 1 : name;
    const char *path = is_main ? owner->path : files_find(owner, own, "file");
    GBytes *bytes = path ? g_hash_table_lookup(self->contents, path) : NULL;
    if (path && !bytes && (bytes = file_read(path, UINT32_MAX, NULL)))
        g_hash_table_insert(self->contents, (char *)path, bytes);
    if (!is_main)
        note_attempt(self, own, bytes != NULL);
    open_file file = {{.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek}, bytes};
    return bytes ? g_memdup2(&file, sizeof file) : NULL;
}

static void close_file(struct aiFileIO *io G_GNUC_UNUSED, struct aiFile *file)
{
    g_free(file);
}

/* Joining vertices would drop the points of a cloud, and ignores colours, morph targets and bones. */
static unsigned steps_for(const importer *self)
{
    for (unsigned i = 0; i < self->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = self->scene->mMeshes[i];
        if (!mesh->mNumFaces || mesh->mNumAnimMeshes || mesh->mNumBones || mesh->mColors[0])
            return 0;
    }
    return aiProcess_JoinIdenticalVertices;
}

void source_read(importer *self)
{
    file_server files = {self, g_hash_table_new(g_str_hash, g_str_equal)};
    GError *failure = NULL;
    self->file = file_read(self->path, UINT32_MAX, &failure);
    if (!self->file)
        refuse("%s", failure->message);
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    if (files_scene_matches(self, "*.fbx"))
        self->file = fbx_mend(self->file);
    g_hash_table_insert(files.contents, (char *)self->path,
                        files_scene_matches(self, "*.dae") ? collada_mend(self, self->file) : self->file);
    self->scene = aiImportFileExWithProperties(self->path, 0,
                                               &(struct aiFileIO){open_named, close_file, (char *)&files}, properties);
    if (self->scene && !self->names_only)
        self->scene = aiApplyPostProcessing(self->scene, steps_for(self));
    if (!self->scene || !self->scene->mRootNode) {
        const char *reason = aiGetErrorString();
        if (strstr(reason, "bad_alloc"))
            refuse("it asks for far more memory than its size explains, so it is likely damaged");
        refuse("%s", *reason ? reason : "its faces are damaged");
    }
    name_textures(self);
    if (files.missing)
        glb_warn(self, "the file %s is missing", files.missing);
}

double source_metadata(const struct aiMetadata *all, const char *key, double otherwise)
{
    for (unsigned i = 0; all && i < all->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &all->mValues[i];
        if (strcmp(all->mKeys[i].data, key) == 0)
            return entry->mType == AI_BOOL     ? *(const bool *)entry->mData
                   : entry->mType == AI_INT32  ? *(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : otherwise;
    }
    return otherwise;
}

/* An FBX names its axes and its unit, which is in centimetres. */
static void read_fbx_axes(const importer *self, float rows[4][4])
{
    static const char *const axes[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double unit = source_metadata(self->scene->mMetaData, "UnitScaleFactor", 1);
    int chosen[3], used = 0;
    for (int i = 0; i < 3; i++) {
        chosen[i] = (int)CLAMP(source_metadata(self->scene->mMetaData, axes[i][0], i), 0, 2);
        used |= 1 << chosen[i];
    }
    bool is_permutation = used == 7;
    for (int i = 0; i < 3; i++) {
        rows[i][i] = 0;
        rows[i][is_permutation ? chosen[i] : i] =
            (float)((unit > 0 ? unit : 1) / (source_metadata(self->scene->mMetaData, axes[i][1], 1) < 0 ? -100 : 100));
    }
}

/* Assimp puts Collada's unit and axis into the root's transform. */
struct aiMatrix4x4 source_root_transform(const importer *self, const char *up, double unit)
{
    float rows[4][4];
    memcpy(rows, &self->scene->mRootNode->mTransformation, sizeof rows);
    if (files_scene_matches(self, "*.fbx"))
        read_fbx_axes(self, rows);
    if (files_scene_matches(self, "*.3mf")) {
        unit = unit > 0 ? unit : three_mf_unit(self);
        up = *up == 'a' ? "z" : up;
    }
    float own = sqrtf(rows[0][0] * rows[0][0] + rows[0][1] * rows[0][1] + rows[0][2] * rows[0][2]);
    float wanted = unit > 0 ? (float)unit : own;
    static const float y_up[3][3] = {{1}, {0, 1}, {0, 0, 1}};
    static const float z_up[3][3] = {{1}, {0, 0, 1}, {0, -1}};
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] =
            wanted * (*up == 'a' ? rows[i / 3][i % 3] / own : (*up == 'y' ? y_up : z_up)[i / 3][i % 3]);
    struct aiMatrix4x4 matrix;
    memcpy(&matrix, rows, sizeof matrix);
    return matrix;
}
