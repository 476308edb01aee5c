#include "framework/render/burn_out.h"

#include "framework/prepare/lights.h"

#include <half.h>

#define TOO_BRIGHT 4.0 /* Times white. */
#define TOO_MUCH 0.25  /* Of the pixels that objects cover. */

char *burn_out_warning(const pass_request *frame, const box *bounds, const imbuf *color)
{
    const prepared_scene *prepared = frame->prepared;
    const drw_canvas *canvas = frame->canvas;
    double limit = TOO_BRIGHT / exp2(prepared->keys->color.exposure.number);
    if (box_is_empty(bounds) || prepared_light_at(prepared, box_center(bounds)) < G_PI * limit)
        return NULL;
    size_t count = (size_t)color->width * (size_t)color->height, covered = 0, burnt = 0;
    g_autofree float *depths = g_new(float, count);
    if (canvas)
        canvas->device->backend->texture_read(canvas->device, canvas->gathered.colors[DRW_PREPASS], 0, frame->region,
                                              GESSO_R32F, depths);
    else
        film_read_depths(frame->film, frame->region, depths);
    for (size_t i = 0; i < count; i++) {
        const int16_t *halves = (const int16_t *)color->pixels + 4 * i;
        bool is_object = depths[i] < DRW_FAR;
        covered += is_object;
        burnt += is_object && imath_half_to_float((uint16_t)MAX(halves[0], MAX(halves[1], halves[2]))) > limit;
    }
    if (covered == 0 || (double)burnt <= TOO_MUCH * (double)covered)
        return NULL;
    return g_strdup_printf("%s: its lights burn out %zu %% of what is in view. Lower lights.scale, which is %.3g",
                           prepared->scene->path, 100 * burnt / covered, prepared->light_scale);
}
