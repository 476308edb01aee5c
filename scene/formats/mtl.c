/* Wavefront's material libraries, after "MTL material format" of 1995, with Exocortex's statements for physical
 * materials. */
#include "scene/formats/formats.h"

#include "base/file.h"
#include "scene/formats/text.h"

#include <math.h>

typedef struct {
    soup *soup;
    text_cursor text;
    char *folder; /* Of the library, as the OBJ names it. */

    /* The material that is being read, and what it has said that is only settled at its end. */
    int index;
    bool has_dissolve, has_roughness, has_normal_map, is_glass;
    double exponent, ior, filter[3];
} reader;

static material_input *input_of(const reader *self, material_input_kind kind)
{
    return &soup_material_at(self->soup, self->index)->inputs[kind];
}

/* The channel that a map's options choose, and the bump map's strength. */
typedef struct {
    material_input input;
    int wrap;
    double strength;
} map_options;

static void read_option(reader *self, text_word option, map_options *map)
{
    double numbers[3] = {0};
    if (word_is(option, "-s") || word_is(option, "-mm"))
        numbers[1] = 1;
    bool takes_word = word_is(option, "-clamp") || word_is(option, "-imfchan") || word_is(option, "-type") ||
                      word_is(option, "-blendu") || word_is(option, "-blendv") || word_is(option, "-cc");
    size_t most = word_is(option, "-s") || word_is(option, "-o") || word_is(option, "-t") ? 3
                  : word_is(option, "-mm")                                                ? 2
                                                                                          : 1;
    text_word word = takes_word ? text_next_word(&self->text) : (text_word){"", 0};
    if (!takes_word &&
        (text_next_numbers(&self->text, numbers, most) == 0 || !isfinite((float)(numbers[0] + numbers[1]))))
        return;
    const char *channel = word.length == 1 ? strchr("rgbm", *word.start) : NULL;
    material_input *input = &map->input;
    if (word_is(option, "-s") || word_is(option, "-o"))
        memcpy(word_is(option, "-s") ? input->uv_scale : input->uv_offset, numbers, sizeof input->uv_scale);
    else if (word_is(option, "-bm"))
        map->strength = numbers[0];
    else if (word_is(option, "-clamp") && word_is(word, "on"))
        map->wrap = SCENE_CLAMP;
    else if (word_is(option, "-imfchan") && channel)
        input->channel = GESSO_ALPHA_CHANNEL + 1 - strlen(channel);
    for (int c = 0; c < 3 && word_is(option, "-mm") && (numbers[0] != 0 || numbers[1] != 1); c++) {
        input->is_remapped = true;
        input->bias[c] = (float)numbers[0];
        input->gain[c] = (float)numbers[1];
    }
}

/* The file's name is all that follows the options, spaces included. The caller frees it. */
static char *read_map(reader *self, map_options *map)
{
    *map = (map_options){{.uv_scale = {1, 1}}, SCENE_REPEAT, 1};
    for (text_cursor before = self->text;; before = self->text) {
        text_word option = text_next_word(&self->text);
        if (option.length < 2 || *option.start != '-' || memchr(option.start, '.', option.length)) {
            self->text = before;
            break;
        }
        read_option(self, option, map);
    }
    map->input.uv_offset[1] = 1 - map->input.uv_scale[1] - map->input.uv_offset[1]; /* Gesso's v runs downwards. */
    g_autofree char *name = text_rest(&self->text);
    size_t length = strlen(name);
    bool is_quoted = length > 1 && *name == '"' && name[length - 1] == '"';
    return g_strndup(name + is_quoted, is_quoted ? length - 2 : length);
}

/* A name is tried beside the library, and then beside the scene. */
static const lookup_result *find_map(const reader *self, const char *name)
{
    g_autofree char *beside = g_build_filename(self->folder, name, NULL);
    bool may_be_beside = strcmp(self->folder, ".") != 0 && !g_path_is_absolute(name);
    const lookup_result *found = may_be_beside ? lookup_file(self->soup->lookup, beside) : NULL;
    return found && (found->status == LOOKUP_FOUND || found->status == LOOKUP_OUTSIDE)
               ? found
               : lookup_file(self->soup->lookup, name);
}

/* Blender writes roughness to map_Ns, and metalness to map_refl. */
static const struct map_kind {
    const char *keyword;
    material_input_kind input;
    gesso_channel channel;
    unsigned treatment;
} map_kinds[] = {
    {"map_Kd", MATERIAL_BASE_COLOR},
    {"map_Ke", MATERIAL_EMISSION},
    {"map_Ks", MATERIAL_SPECULAR_COLOR},
    {"map_Ps", MATERIAL_SHEEN_COLOR},
    {"map_Pr", MATERIAL_ROUGHNESS, GESSO_RED_CHANNEL},
    {"map_Ns", MATERIAL_ROUGHNESS, GESSO_RED_CHANNEL},
    {"map_Pm", MATERIAL_METALLIC, GESSO_RED_CHANNEL},
    {"map_refl", MATERIAL_METALLIC, GESSO_RED_CHANNEL},
    {"map_d", MATERIAL_OPACITY, .treatment = IMAGE_AS_MASK},
    {"map_opacity", MATERIAL_OPACITY, .treatment = IMAGE_AS_MASK},
    {"norm", MATERIAL_NORMAL},
    {"map_Kn", MATERIAL_NORMAL},
    {"bump", MATERIAL_NORMAL, .treatment = IMAGE_AS_BUMPS},
    {"map_bump", MATERIAL_NORMAL, .treatment = IMAGE_AS_BUMPS},
    {0},
};

/* Any map is looked up, so that no output can replace its file. One for ambient light has no use. */
static bool add_map(reader *self, text_word keyword, GError **error)
{
    map_options map;
    g_autofree char *name = read_map(self, &map);
    const lookup_result *file = *name ? find_map(self, name) : NULL;
    const struct map_kind *kind = map_kinds;
    while (kind->keyword && !word_is(keyword, kind->keyword))
        kind++;
    if (file && !kind->keyword && !word_is(keyword, "map_Ka"))
        soup_warn(self->soup, "the %.*s of material %s is not drawn", (int)MIN(keyword.length, 40), keyword.start,
                  soup_material_at(self->soup, self->index)->name);
    if (!file || !kind->keyword || (kind->treatment == IMAGE_AS_BUMPS && self->has_normal_map))
        return true;
    map.input.texture = soup_add_texture(self->soup, file, name, map.wrap, error);
    if (map.input.channel == GESSO_USUAL_CHANNEL || kind->input == MATERIAL_NORMAL) {
        map.input.channel = kind->channel;
        map.input.treatment = kind->treatment;
    }
    material_input *input = input_of(self, kind->input);
    memcpy(map.input.factor, input->factor, sizeof input->factor);
    if (kind->input == MATERIAL_NORMAL)
        map.input.factor[0] = map.strength;
    self->has_normal_map |= kind->input == MATERIAL_NORMAL && !kind->treatment;
    *input = map.input;
    return input->texture >= 0;
}

/* An opacity of 0 is taken for an exporter's mistake. Only `d` is in the specification, so it overrules Tr. */
static void set_opacity(reader *self, double opacity, bool is_dissolve)
{
    if (is_dissolve || !self->has_dissolve)
        input_of(self, MATERIAL_BASE_COLOR)->factor[3] = opacity > 0 && opacity < 1 ? opacity : 1;
    self->has_dissolve |= is_dissolve;
}

static void read_numbers(reader *self, text_word keyword)
{
    static const struct {
        const char *keyword;
        material_input_kind input;
        double most;
    } plain[] = {{"Kd", MATERIAL_BASE_COLOR, 1},
                 {"Ke", MATERIAL_EMISSION, 65504},
                 {"Pr", MATERIAL_ROUGHNESS, 1},
                 {"Pm", MATERIAL_METALLIC, 1},
                 {"Ps", MATERIAL_SHEEN_COLOR, 1},
                 {"Pc", MATERIAL_CLEARCOAT, 1},
                 {"Pcr", MATERIAL_CLEARCOAT_ROUGHNESS, 1},
                 {"aniso", MATERIAL_ANISOTROPY, 1}};
    double numbers[3];
    text_cursor before = self->text;
    if (!word_is(text_next_word(&self->text), "-halo"))
        self->text = before;
    size_t count = text_next_numbers(&self->text, numbers, 3);
    if (count == 0 && word_is(keyword, "Kd"))
        soup_warn(self->soup, "the colour of material %s is not read, because it is no RGB",
                  soup_material_at(self->soup, self->index)->name);
    for (size_t c = 0; c < 3 && count > 0; c++)
        numbers[c] = fmax(c < count ? numbers[c] : numbers[0], 0);
    if (count == 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        for (int c = 0; c < 3 && word_is(keyword, plain[i].keyword); c++)
            input_of(self, plain[i].input)->factor[c] = MIN(numbers[c], plain[i].most);
    self->has_roughness |= word_is(keyword, "Pr");
    if (word_is(keyword, "d") || word_is(keyword, "Tr"))
        set_opacity(self, word_is(keyword, "d") ? numbers[0] : 1 - numbers[0], word_is(keyword, "d"));
    else if (word_is(keyword, "Ks"))
        input_of(self, MATERIAL_SPECULAR)->factor[0] = numbers[0] + numbers[1] + numbers[2] > 0;
    else if (word_is(keyword, "anisor"))
        input_of(self, MATERIAL_ANISOTROPY_ROTATION)->factor[0] = 2 * G_PI * MIN(numbers[0], 1);
    else if (word_is(keyword, "Ns"))
        self->exponent = numbers[0];
    else if (word_is(keyword, "Ni"))
        self->ior = numbers[0];
    else if (word_is(keyword, "Tf"))
        memcpy(self->filter, numbers, sizeof numbers);
    else if (word_is(keyword, "illum"))
        self->is_glass = numbers[0] == 6 || numbers[0] == 7; /* The models that refract. */
}

/* A map replaces the number of its input. Walter et al. match Phong's exponent to a microfacet's slope, in 2007. */
static void finish_material(reader *self)
{
    scene_material *material = soup_material_at(self->soup, self->index);
    material_input *inputs = material->inputs;
    if (!self->has_roughness && self->exponent > 0)
        inputs[MATERIAL_ROUGHNESS].factor[0] = pow(2 / (self->exponent + 2), 0.25);
    if (self->ior > 1 && self->ior < 4)
        inputs[MATERIAL_IOR].factor[0] = self->ior;
    for (const struct map_kind *kind = map_kinds; kind->keyword; kind++) {
        int texture = inputs[kind->input].texture;
        bool is_there = texture >= 0 && self->soup->scene->images[self->soup->scene->textures[texture].image].path;
        for (int c = 0; c < 3 && is_there && kind->input != MATERIAL_NORMAL; c++)
            inputs[kind->input].factor[c] = 1;
    }
    if (inputs[MATERIAL_SPECULAR_COLOR].texture >= 0)
        inputs[MATERIAL_SPECULAR].factor[0] = 1;
    if (inputs[MATERIAL_OPACITY].texture >= 0 || inputs[MATERIAL_BASE_COLOR].factor[3] < 1) {
        material->alpha = MATERIAL_BLEND;
        if (inputs[MATERIAL_BASE_COLOR].channel == GESSO_USUAL_CHANNEL)
            inputs[MATERIAL_BASE_COLOR].channel = GESSO_COLOR_CHANNELS;
    } else if (self->is_glass && self->filter[0] + self->filter[1] + self->filter[2] > 0 && self->ior > 1) {
        inputs[MATERIAL_TRANSMISSION].factor[0] = 1;
        for (int c = 0; c < 3; c++)
            inputs[MATERIAL_BASE_COLOR].factor[c] = MIN(self->filter[c], 1);
    }
}

static bool is_map(text_word keyword)
{
    return (keyword.length > 4 && word_is((text_word){keyword.start, 4}, "map_")) || word_is(keyword, "bump") ||
           word_is(keyword, "norm") || word_is(keyword, "disp") || word_is(keyword, "decal") ||
           word_is(keyword, "refl");
}

static bool read_library(reader *self, GError **error)
{
    for (; text_skip_space(&self->text); text_skip_line(&self->text)) {
        text_word keyword = text_next_word(&self->text);
        if (word_is(keyword, "newmtl")) {
            finish_material(self);
            int index = soup_material(self->soup, text_rest(&self->text));
            *self = (reader){self->soup, self->text, self->folder, index};
        } else if (!is_map(keyword)) {
            read_numbers(self, keyword);
        } else if (!add_map(self, keyword, error)) {
            return false;
        }
    }
    finish_material(self);
    return true;
}

/* An OBJ that is renamed with its library still has the old name inside. */
bool mtl_read(soup *into, const char *name, GError **error)
{
    g_autofree char *stem = file_stem(into->scene->path), *own_name = g_strconcat(stem, ".mtl", NULL);
    const lookup_result *file = lookup_file(into->lookup, name);
    const lookup_result *own = file->status == LOOKUP_MISSING ? lookup_file(into->lookup, own_name) : NULL;
    if (file->status == LOOKUP_OUTSIDE)
        return into->names_only || FAIL(error, GESSO_ERROR_FILE, "the file %s %s", name, file->problem);
    if (own && own->path)
        soup_warn(into, "the file %s is missing, so %s is read in its place", name, own_name);
    else if (file->problem)
        soup_warn(into, "the file %s %s", name, file->problem);
    const char *path = own ? own->path : file->path;
    g_autoptr(GBytes) bytes = path ? file_read(path, UINT32_MAX, error) : NULL;
    if (!bytes)
        return !path;
    g_autoptr(GBytes) text = text_decode(bytes);
    g_autofree char *slashed = g_strdelimit(g_strdup(file->status == LOOKUP_FOUND ? name : ""), "\\", '/');
    g_autofree char *folder = g_path_get_dirname(slashed);
    return read_library(&(reader){into, text_start(text), folder}, error);
}
