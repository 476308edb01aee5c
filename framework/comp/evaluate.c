#include "framework/comp/evaluate.h"

#include "framework/profile/display.h"
#include "framework/profile/tree.h"
#include "imbuf/cryptomatte.h"
#include "imbuf/denoise.h"
#include "imbuf/operators.h"
#include "imbuf/resample.h"

#include <math.h>

#define BLUR_REACH 4 /* How far a Gaussian spreads, in standard deviations. */

/* One node while it runs. `image` starts as a copy of the first input's colour, and becomes the result. */
typedef struct {
    const comp_graph *graph;
    const comp_files *files;
    const comp_node *node;
    const layered_image *inputs[COMP_LINKS];
    layered_image *image;
} step;

/* Takes ownership of the pixels, and returns false if they are NULL. */
static bool replace_color(layered_image *image, imbuf *pixels)
{
    imbuf_free(image->color);
    image->color = pixels;
    return pixels != NULL;
}

/* An input's pixels in a region, with zeros where it has none. An input that is not linked gives NULL. */
static bool pixels_in(const layered_image *input, rect region, imbuf **pixels, GError **error)
{
    if (!input)
        return true;
    *pixels = imbuf_crop(input->color, rect_move(region, -input->region.x0, -input->region.y0), error);
    return *pixels != NULL;
}

/* A picture with no alpha, such as a matte in a file of its own, masks by its grey. */
static bool mask_in(const layered_image *input, rect region, imbuf **mask, GError **error)
{
    if (!pixels_in(input, region, mask, error))
        return false;
    for (int y = 0; input && !input->has_alpha && y < rect_height(region); y++) {
        float *pixel = imbuf_row(*mask, y);
        for (int x = 0; x < rect_width(region); x++, pixel += 4)
            pixel[3] = (pixel[0] + pixel[1] + pixel[2]) / 3;
    }
    return true;
}

static bool read_file(step *self, GError **error)
{
    self->image = self->files->read(self->files->user, self->node, error);
    g_autoptr(imbuf_access) access =
        self->image ? imbuf_access_new(self->image->color, self->graph->space, error) : NULL;
    if (!access)
        return false;
    self->image->is_edited = imbuf_access_converts(access) && self->image->origin && self->image->origin->is_color;
    return replace_color(self->image, imbuf_access_all(access, 4, IMBUF_FLOAT, error));
}

static bool fill(step *self, GError **error)
{
    const comp_keys *keys = &self->node->keys;
    const layered_image *like = self->inputs[COMP_INPUT];
    rect frame = keys->size.node ? (rect){0, 0, (int)keys->size.numbers[0], (int)keys->size.numbers[1]} : like->frame;
    g_clear_pointer(&self->image, layered_free);
    layered_image *image = self->image = layered_new();
    if (!layered_set_color(image, imbuf_new(rect_width(frame), rect_height(frame), 4, IMBUF_FLOAT, error)))
        return false;
    image->region = frame;
    image->frame = frame;
    image->fps = like ? like->fps : 0;
    image->has_alpha = keys->alpha.number < 1;
    float *numbers = image->color->pixels;
    for (size_t i = 0; i < 4 * (size_t)rect_width(frame) * (size_t)rect_height(frame); i++)
        numbers[i] = (float)(keys->alpha.number * (i % 4 < 3 ? keys->color.numbers[i % 4] : 1));
    return true;
}

static bool extract_matte(step *self, GError **error)
{
    const comp_keys *keys = &self->node->keys;
    g_autofree const char **patterns = g_new0(const char *, tree_count(keys->names.node) + 2);
    patterns[0] = keys->names.text;
    for (size_t i = 0; i < tree_count(keys->names.node); i++)
        patterns[i] = tree_item(keys->names.node, i)->text;
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) layers = cryptomatte_layers(self->inputs[COMP_INPUT], keys->layer.text, error);
    const cryptomatte_layer *layer = layers ? cryptomatte_match(layers, patterns, ids, error) : NULL;
    if (!layer || !replace_color(self->image, cryptomatte_extract(layer, ids, error)))
        return false;
    if (keys->relative.number)
        imbuf_divide_by_alpha(self->image->color, self->inputs[COMP_INPUT]->color);
    self->image->has_alpha = true;
    return true;
}

/* Saturation about the luminance (CIE Y) comes first, then gain and offset, then gamma. */
static void add_grade(color_chain *chain, const comp_keys *keys, const color_working *space)
{
    color_matrix gain = color_scaling(exp2(keys->exposure.number));
    color_matrix saturation = color_scaling(keys->saturation.number);
    color_matrix to_xyz =
        color_product(color_inverse(color_to_rec709(&color_cie_xyz)), color_to_rec709(&space->primaries));
    for (int i = 0; i < 9; i++) {
        gain.rows[i / 3][i % 3] *= keys->gain.numbers[i / 3];
        saturation.rows[i / 3][i % 3] += (1 - keys->saturation.number) * to_xyz.rows[1][i % 3];
    }
    double power = 1 / keys->gamma.number;
    color_chain_add_matrix(chain, saturation);
    color_chain_add_affine(chain, gain, keys->offset.numbers);
    color_chain_add_power(chain, (double[]){power, power, power});
}

static bool grade(step *self, GError **error)
{
    g_auto(color_chain) chain = {0};
    g_autoptr(imbuf) mask = NULL;
    if (self->node->type == COMP_GRADE)
        add_grade(&chain, &self->node->keys, self->graph->space);
    else
        display_add_curves(&chain, &self->node->keys.curves);
    if (!mask_in(self->inputs[COMP_MASK], self->image->region, &mask, error))
        return false;
    imbuf_grade(self->image->color, &chain, mask);
    return true;
}

static bool mix(step *self, GError **error)
{
    const comp_keys *keys = &self->node->keys;
    const layered_image *second = self->inputs[COMP_OTHER];
    imbuf_blend blend = self->node->type == COMP_OVER ? IMBUF_OVER : (imbuf_blend)keys->mode.number;
    rect region = rect_union(self->image->region, second->region);
    g_autoptr(imbuf) other = NULL, mask = NULL;
    self->image->needs_floats |= second->needs_floats;
    self->image->has_alpha |= blend == IMBUF_MIX && (second->has_alpha || !rect_equal(second->region, region));
    if (!layered_crop(self->image, region, error) || !pixels_in(second, region, &other, error) ||
        !mask_in(self->inputs[COMP_MASK], region, &mask, error))
        return false;
    imbuf_mix(self->image->color, other, blend, (float)keys->factor.number, mask);
    return true;
}

/* A region inside the frame grows, so that the blur spills into what was empty. */
static bool blur(step *self, GError **error)
{
    layered_image *image = self->image;
    double sigma = self->node->keys.radius.number;
    int reach = (int)ceil(BLUR_REACH * sigma);
    if (!layered_crop(image,
                      rect_union(image->region, rect_intersect(rect_grow(image->region, reach, reach), image->frame)),
                      error))
        return false;
    g_autoptr(imbuf_access) access = imbuf_access_new(image->color, NULL, error);
    return replace_color(image, imbuf_blur(access, (double[]){sigma, sigma}, error));
}

static bool denoise(step *self, GError **error)
{
    const denoise_options options = {denoiser_load(self->files->home, error), self->inputs[COMP_INPUT]};
    return options.module && imbuf_denoise(self->image->color, &options, error);
}

static bool scale(step *self, GError **error)
{
    const comp_keys *keys = &self->node->keys;
    return layered_scale(self->image, self->graph->space, keys->size.numbers, keys->size.node ? 0 : keys->factor.number,
                         (imbuf_filter)keys->filter.number, error);
}

static bool write_file(step *self, GError **error)
{
    return !self->node->path || self->files->write(self->files->user, self->node, self->image, error);
}

static bool run(step *self, GError **error)
{
    static bool (*const operations[COMP_TYPES])(step *, GError **) = {
        [COMP_READ] = read_file,  [COMP_CRYPTOMATTE] = extract_matte,
        [COMP_GRADE] = grade,     [COMP_CURVES] = grade,
        [COMP_MIX] = mix,         [COMP_OVER] = mix,
        [COMP_BLUR] = blur,       [COMP_SCALE] = scale,
        [COMP_DENOISE] = denoise, [COMP_WRITE] = write_file,
        [COMP_CONSTANT] = fill,
    };
    const layered_image *first = self->inputs[COMP_INPUT];
    if (first) {
        self->image = layered_copy_description(first);
        self->image->is_edited |= self->node->type != COMP_WRITE && self->node->type != COMP_SCALE;
    }
    if (pixels_in(first, first ? first->region : (rect){0}, first ? &self->image->color : NULL, error) &&
        operations[self->node->type](self, error))
        return true;
    g_autofree char *where = tree_where(self->node->source);
    g_prefix_error(error, "%s: %s: ", where, self->node->source->key);
    return false;
}

layered_image *comp_evaluate(const comp_graph *graph, const comp_files *files, GError **error)
{
    size_t count = graph->nodes->len;
    g_autofree layered_image **images = g_new0(layered_image *, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        step self = {graph, files, graph->nodes->pdata[i]};
        for (int link = 0; link < COMP_LINKS; link++)
            self.inputs[link] = self.node->links[link] ? images[self.node->links[link]->index] : NULL;
        ok = run(&self, error);
        images[i] = self.image;
        for (size_t done = 0; done <= i; done++)
            if (!ok || (((const comp_node *)graph->nodes->pdata[done])->last_use <= i && done != graph->result->index))
                g_clear_pointer(&images[done], layered_free);
    }
    return images[graph->result->index];
}
