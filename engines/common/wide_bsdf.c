#include "engines/common/wide_bsdf.h"

#define BSDF_FIELDS(surfaces, first) gather4(surfaces, offsetof(bsdf, first))

/* The tasks of one vector. Lanes past `count` repeat the last. */
typedef struct {
    const bsdf_task *tasks;
    size_t count;
    const void *surfaces[LANES], *materials[LANES];
    floats3 direction;
} task_lanes;

WIDE void load_tasks(task_lanes *self, const bsdf_task *tasks, size_t count)
{
    const void *directions[LANES];
    self->tasks = tasks;
    self->count = count < LANES ? count : LANES;
    for (size_t lane = 0; lane < LANES; lane++) {
        const bsdf_task *task = &tasks[lane < count ? lane : count - 1];
        self->surfaces[lane] = task->surface;
        self->materials[lane] = task->material;
        directions[lane] = &task->direction;
    }
    self->direction = gather4(directions, 0).xyz;
}

/* As basis_around. */
WIDE void find_axes(floats3 z, floats3 *x, floats3 *y)
{
    floats sign = with_sign(floats_of(1), z.z + 0);
    floats a = -1 / (sign + z.z);
    floats b = z.x * z.y * a;
    *x = (floats3){1 + sign * z.x * z.x * a, sign * b, -sign * z.x};
    *y = (floats3){b, sign + z.y * z.y * a, -z.y};
}

/* The fields of one bsdf for each lane. */
typedef struct {
    vec axes[3][LANES], view[LANES], shape[LANES];
    vec diffuse[LANES], f0[LANES], f90[LANES], specular_albedo[LANES];
    floats diffuse_probability, specular_probability;
} bsdf_fields;

static inline void store_bsdf(bsdf *self, const bsdf_fields *fields, size_t lane)
{
    vec shape = fields->shape[lane];
    self->axes = (basis){fields->axes[0][lane], fields->axes[1][lane], fields->axes[2][lane]};
    self->diffuse = fields->diffuse[lane];
    self->diffuse_transmitted = (vec){0};
    self->specular = (microfacet_lobe){
        {fields->view[lane], shape[0], shape[1], shape[2], shape[3]}, fields->f0[lane], fields->f90[lane]};
    self->is_anisotropic = false;
    self->sheen_inverse_alpha = 0;
    memset(self->probabilities, 0, sizeof self->probabilities);
    self->probabilities[LOBE_DIFFUSE] = fields->diffuse_probability[lane];
    self->probabilities[LOBE_SPECULAR] = fields->specular_probability[lane];
    self->lobe_albedos[LOBE_DIFFUSE] = fields->diffuse[lane];
    self->lobe_albedos[LOBE_SPECULAR] = fields->specular_albedo[lane];
    self->albedo = fields->diffuse[lane] + fields->specular_albedo[lane];
    self->transmittance = (vec){0};
    self->coat_transmittance = 1;
}

WIDE void make_lanes(const bsdf_tables *tables, const task_lanes *lanes)
{
    floats4 inputs = MATERIAL_FIELDS(lanes->materials, roughness);
    glossy_lanes specular;
    glossy_shape(&specular, tables, lanes->direction, (floats3){inputs.xyz.y, inputs.xyz.z, inputs.w},
                 saturate(inputs.xyz.x));
    floats3 diffuse = glossy_add_base(&specular, lanes->materials, floats_of(1));

    /* As ggx_make. */
    floats3 x, y;
    find_axes(specular.normal, &x, &y);
    floats3 view = {dot3(lanes->direction, x), dot3(lanes->direction, y), specular.cos_view};
    floats alpha_squared = specular.alpha * specular.alpha;
    floats s = 1 + floats_sqrt(view.x * view.x + view.y * view.y);
    floats cap_bound = (1 - alpha_squared) * s * s / (s * s + alpha_squared * view.z * view.z);

    bsdf_fields fields;
    store3(fields.axes[0], x);
    store3(fields.axes[1], y);
    store3(fields.axes[2], specular.normal);
    store3(fields.view, view);
    store4(fields.shape, (floats4){{specular.alpha, alpha_squared, smith_roots(alpha_squared, view.z)}, cap_bound});
    store3(fields.diffuse, diffuse);
    store3(fields.f0, specular.f0);
    store3(fields.f90, specular.f90);
    store3(fields.specular_albedo, specular.albedo);
    floats normalization = 1 / at_least(sum3(diffuse) + sum3(specular.albedo), 1e-30F);
    fields.diffuse_probability = sum3(diffuse) * normalization;
    fields.specular_probability = sum3(specular.albedo) * normalization;
    for (size_t lane = 0; lane < lanes->count; lane++)
        store_bsdf(lanes->tasks[lane].surface, &fields, lane);
}

HOT void bsdf_make_several(const bsdf_tables *tables, const bsdf_task *tasks, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        task_lanes lanes;
        load_tasks(&lanes, tasks + first, count - first);
        make_lanes(tables, &lanes);
    }
}

WIDE void evaluate_lanes(const task_lanes *lanes)
{
    const void *const *surfaces = lanes->surfaces;
    floats3 light = {dot3(lanes->direction, BSDF_FIELDS(surfaces, axes.x).xyz),
                     dot3(lanes->direction, BSDF_FIELDS(surfaces, axes.y).xyz),
                     dot3(lanes->direction, BSDF_FIELDS(surfaces, axes.z).xyz)};
    floats3 view = BSDF_FIELDS(surfaces, specular.ggx.view).xyz;
    floats4 shape = BSDF_FIELDS(surfaces, specular.ggx.alpha);
    floats3 probabilities = BSDF_FIELDS(surfaces, probabilities).xyz;
    floats alpha_squared = shape.xyz.y;
    floats view_root = shape.xyz.z;

    /* As ggx_reflection. */
    floats3 h = unit3(add3(view, light));
    floats ndf_root = h.x * h.x + h.y * h.y + h.z * h.z * alpha_squared;
    floats pdf_divisor = shape.w * view.z + view_root;
    floats masking_divisor = light.z * view_root + view.z * smith_roots(alpha_squared, light.z);
    floats common = floats_where((probabilities.y > 0) & (light.z > 0),
                                 alpha_squared / (2 * PI * ndf_root * ndf_root * pdf_divisor * masking_divisor));
    floats3 fresnel = schlick_fresnels(BSDF_FIELDS(surfaces, specular.f0).xyz, BSDF_FIELDS(surfaces, specular.f90).xyz,
                                       dot3(light, h));

    floats lambert = at_least(light.z, 0) * (1 / PI);
    floats pdf = probabilities.x * lambert + probabilities.y * common * masking_divisor;
    vec values[LANES];
    store3(values, step3(scale3(BSDF_FIELDS(surfaces, diffuse).xyz, lambert), fresnel, common * pdf_divisor * light.z));
    for (size_t lane = 0; lane < lanes->count; lane++) {
        *lanes->tasks[lane].value = values[lane];
        *lanes->tasks[lane].pdf = pdf[lane];
    }
}

HOT void bsdf_value_several(const bsdf_task *tasks, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        task_lanes lanes;
        load_tasks(&lanes, tasks + first, count - first);
        evaluate_lanes(&lanes);
    }
}
