/* The functions of <gesso/drw.h>. Each checks what the engine gave it, and leaves the drawing to drw/. */
#include "framework/engine/instance.h"

#include "base/halves.h"
#include "drw/rounds.h"
#include "drw/shadows.h"
#include "framework/plugin/abi.h"

#define STATES                                                                                                         \
    (GESSO_DEPTH_TEST | GESSO_DEPTH_WRITE | DRW_BLENDS | GESSO_CULL_NONE | GESSO_CULL_FRONT | GESSO_ONLY_SURFACES)

static bool begin(gesso_frame *frame, const char *call)
{
    return frame_begin(frame, call) && (frame->engine->canvas || MISUSE(frame, "view_draw has no device to draw on"));
}

static bool read_struct(gesso_frame *frame, abi_struct kind, const void *given, void *copy)
{
    if (!given)
        return MISUSE(frame, "the description is NULL");
    abi_read(kind, frame->engine->plugin->engine.abi_version, given, 0, copy);
    return true;
}

static uint64_t lend(gesso_frame *frame, handle_kind kind, void *object, uint32_t index)
{
    return handles_add(&frame->engine->handles,
                       (handle){.kind = kind, .object = object, .index = index, .transient = true});
}

/* Ends a call that draws. */
static void mark(const gesso_frame *frame, const engine_shader *shader)
{
    trace_mark(frame->given->trace, "%s%s%s", frame->call, shader ? " " : "", shader ? shader->desc.name : "");
}

/* What is being drawn --------------------------------------------------------------------------------------------- */

static const gesso_frame_info *info(gesso_frame *frame)
{
    static const gesso_frame_info none;
    return frame ? &frame->info : &none;
}

static bool find_param(gesso_frame *frame, const char *name, int *index)
{
    *index = plugin_find_param(frame->engine->plugin, name);
    return *index >= 0 || MISUSE(frame, "no parameter '%s' is declared", name ? name : "");
}

static const double *param_numbers(gesso_frame *frame, const char *call, gesso_batch batch, const char *name)
{
    static const double zeros[4];
    int index;
    if (!frame_begin(frame, call) || !find_param(frame, name, &index))
        return zeros;
    const handle *found = batch.id ? frame_handle(frame, batch.id, HANDLE_BATCH) : &(handle){0};
    return found ? batch_param(frame->engine, found->object, found->index, index)->numbers : zeros;
}

static double param(gesso_frame *frame, gesso_batch batch, const char *name)
{
    return param_numbers(frame, __func__, batch, name)[0];
}

static void param_vector(gesso_frame *frame, gesso_batch batch, const char *name, float values[4])
{
    const double *numbers = param_numbers(frame, __func__, batch, name);
    for (int i = 0; values && i < 4; i++)
        values[i] = (float)numbers[i];
}

static void fail(gesso_frame *frame, const char *reason)
{
    if (frame_begin(frame, NULL))
        (void)MISUSE(frame, "%s", reason ? reason : "it failed");
}

/* Resources ------------------------------------------------------------------------------------------------------- */

static uint32_t create_shader(gesso_frame *frame, const gesso_shader_desc *given)
{
    gesso_shader_desc desc;
    if (!begin(frame, __func__) || !read_struct(frame, ABI_SHADER, given, &desc) ||
        !plugin_read_shader(frame->engine->plugin, &desc, &desc, frame->engine->memory, &frame->error))
        return 0;
    return engine_add_shader(frame->engine, &desc);
}

static bool check_texture(gesso_frame *frame, const gesso_texture_desc *desc)
{
    uint32_t most = desc->depth ? DRW_MAX_VOLUME_SIDE : (uint32_t)frame->engine->device->max_texture_side;
    if (!drw_format_size(desc->format))
        return MISUSE(frame, "format %d is unknown", desc->format);
    if (desc->depth && desc->format == GESSO_DEPTH)
        return MISUSE(frame, "a volume can't hold depth");
    return (desc->width && desc->height && MAX(MAX(desc->width, desc->height), desc->depth) <= most) ||
           MISUSE(frame, "width and height must be from 1 to %u", most);
}

/* `given`, or zeros that `owned` gets for the caller to free. */
static const void *or_zeros(gesso_frame *frame, const void *given, size_t size, void **owned)
{
    if (!given && !(given = *owned = g_try_malloc0(size)))
        (void)FAIL(&frame->error, GESSO_ERROR_LIMIT, "no memory for %zu bytes", size);
    return given;
}

static gesso_texture create_texture(gesso_frame *frame, const gesso_texture_desc *given)
{
    gesso_texture_desc desc;
    if (!begin(frame, __func__) || !read_struct(frame, ABI_TEXTURE, given, &desc) || !check_texture(frame, &desc))
        return (gesso_texture){0};
    size_t size = drw_format_size(desc.format) * desc.width * desc.height * MAX(desc.depth, 1);
    bool narrowed = desc.pixels && desc.from_floats && desc.format <= GESSO_R16F;
    g_autofree void *own = NULL;
    if ((narrowed || (desc.depth && !desc.pixels)) && !or_zeros(frame, NULL, size, &own))
        return (gesso_texture){0};
    if (narrowed)
        halves_from_floats(desc.pixels, own, size / 2);
    drw_device *device = frame->engine->device;
    drw_texture *texture = device->backend->texture_new(
        device,
        &(drw_texture){desc.format, (int)desc.width, (int)desc.height, (int)desc.depth, .volume = desc.depth > 0},
        own ? own : desc.pixels);
    if (!own && !desc.pixels)
        drw_clear(device,
                  desc.format == GESSO_DEPTH ? (drw_target){.depth = texture} : (drw_target){.colors = {texture}});
    return (gesso_texture){handles_add(&frame->engine->handles, (handle){.kind = HANDLE_TEXTURE, .object = texture})};
}

static gesso_buffer create_buffer(gesso_frame *frame, size_t count, const float *values)
{
    enum { MOST = 1 << 23 }; /* The 128 MiB that every API allows. */
    g_autofree void *zeros = NULL;
    if (!begin(frame, __func__) ||
        !((count >= 1 && count <= MOST) || MISUSE(frame, "count must be from 1 to %d", MOST)) ||
        !(values = or_zeros(frame, values, 16 * count, &zeros)))
        return (gesso_buffer){0};
    drw_device *device = frame->engine->device;
    drw_buffer *buffer = device->backend->buffer_new(device, &(drw_buffer){.size = 16 * count}, values);
    return (gesso_buffer){handles_add(&frame->engine->handles, (handle){.kind = HANDLE_BUFFER, .object = buffer})};
}

/* Ends a handle that the engine made, and returns its object. */
static void *take_back(gesso_frame *frame, uint64_t id, handle_kind kind)
{
    handle *found = id ? frame_handle(frame, id, kind) : NULL;
    if (!found || !(!found->transient || MISUSE(frame, "it is the host's")))
        return NULL;
    void *object = found->object;
    handles_remove(&frame->engine->handles, found);
    return object;
}

static void free_texture(gesso_frame *frame, gesso_texture texture)
{
    drw_texture *freed = begin(frame, __func__) ? take_back(frame, texture.id, HANDLE_TEXTURE) : NULL;
    if (freed) {
        g_hash_table_remove(frame->engine->shadows, freed);
        drw_texture_free(frame->engine->device, freed);
    }
}

static void free_buffer(gesso_frame *frame, gesso_buffer buffer)
{
    if (begin(frame, __func__))
        drw_buffer_free(frame->engine->device, take_back(frame, buffer.id, HANDLE_BUFFER));
}

/* Targets --------------------------------------------------------------------------------------------------------- */

static void bind_framebuffer(gesso_frame *frame, uint32_t framebuffer, uint32_t layer)
{
    const drw_target *target = begin(frame, __func__) ? frame_framebuffer(frame, framebuffer) : NULL;
    if (!target)
        return;
    if (layer >= drw_texture_layers(drw_target_texture(target))) {
        (void)MISUSE(frame, "framebuffer %u has no layer %u", framebuffer, layer);
    } else if (frame->pass == frame->passes + MAX_BIND_DEPTH) {
        (void)MISUSE(frame, "binds nest at most %d deep", MAX_BIND_DEPTH);
    } else {
        *++frame->pass = (drw_pass){.target = *target};
        frame->pass->target.layer = layer;
        frame->bound[frame->pass - frame->passes] = framebuffer;
    }
}

static void unbind_framebuffer(gesso_frame *frame)
{
    if (begin(frame, __func__) && (frame->pass > frame->passes || MISUSE(frame, "nothing is bound")))
        frame->pass--;
}

static void clear(gesso_frame *frame)
{
    if (begin(frame, __func__))
        frame->engine->device->backend->clear(frame->engine->device, &frame->pass->target, NULL, NULL);
}

static void reduce(gesso_frame *frame, uint32_t framebuffer)
{
    const drw_target *target = begin(frame, __func__) ? frame_framebuffer(frame, framebuffer) : NULL;
    if (target && (frame->engine->plugin->engine.framebuffers[framebuffer].mipmaps ||
                   MISUSE(frame, "framebuffer %u declares no mipmaps", framebuffer)))
        frame->engine->device->backend->texture_reduce(frame->engine->device, target->colors[0]);
}

static gesso_texture attachment(gesso_frame *frame, uint32_t framebuffer, uint32_t index)
{
    const drw_target *target = begin(frame, __func__) ? frame_framebuffer(frame, framebuffer) : NULL;
    if (!target)
        return (gesso_texture){0};
    const gesso_format *formats = frame->engine->plugin->engine.framebuffers[framebuffer].attachments;
    if (index >= GESSO_MAX_ATTACHMENTS || !formats[index])
        return (gesso_texture){MISUSE(frame, "framebuffer %u has no attachment %u", framebuffer, index)};
    return (gesso_texture){
        lend(frame, HANDLE_TEXTURE, formats[index] == GESSO_DEPTH ? target->depth : target->colors[index], 0)};
}

static gesso_texture prepass_depth(gesso_frame *frame)
{
    if (!begin(frame, __func__))
        return (gesso_texture){0};
    return (gesso_texture){lend(frame, HANDLE_TEXTURE, frame->engine->canvas->gathered.colors[DRW_PREPASS], 0)};
}

static bool read_view(gesso_frame *frame, const gesso_view *view, double aspect, drw_camera *camera)
{
    double top = view->fov > 0 ? tan(view->fov / 2.0) : view->height / 2.0, right = top * aspect;
    *camera = (drw_camera){
        affine_look(vec3_from_floats(view->position), vec3_from_floats(view->forward), vec3_from_floats(view->up)),
        view->fov > 0,
        -right,
        right,
        -top,
        top,
        view->clip_start,
        view->clip_end};
    if (!(top > 0) || view->fov >= G_PI)
        return MISUSE(frame, "the view needs a fov below pi or else a height, and has %g and %g", view->fov,
                      view->height);
    if (!(affine_determinant(&camera->pose) > 0.5))
        return MISUSE(frame, "the view needs a forward direction");
    if (!(camera->far > camera->near) || (camera->perspective ? camera->near <= 0 : isinf(camera->far)))
        return MISUSE(frame, "clip_end must be beyond clip_start, which with a fov must be above 0");
    return true;
}

static void set_view(gesso_frame *frame, const gesso_view *given, float image_from_render[16])
{
    gesso_view view;
    if (!begin(frame, __func__))
        return;
    const drw_texture *target = drw_target_texture(&frame->pass->target);
    if (given && !(read_struct(frame, ABI_VIEW, given, &view) &&
                   read_view(frame, &view, (double)target->width / target->height, &frame->pass->camera)))
        return;
    frame->pass->has_camera = given != NULL;
    drw_view seen = drw_pass_view(frame->engine->canvas, frame->pass);
    if (image_from_render)
        drw_view_image_matrix(&seen, (float(*)[4])image_from_render);
}

/* So that a later release can give them a meaning. */
static bool check_bits(gesso_frame *frame, uint32_t flags, uint32_t highest)
{
    return flags < 2 * highest || MISUSE(frame, "the flags have unknown bits");
}

static void look_past(gesso_frame *frame, uint32_t features)
{
    if (begin(frame, __func__) && check_bits(frame, features, GESSO_MATERIAL_TRANSMISSION) &&
        drw_look_past(frame->engine->canvas, features, &frame->error))
        mark(frame, NULL);
}

/* Batches --------------------------------------------------------------------------------------------------------- */

static const engine_shader *find_shader(gesso_frame *frame, uint32_t index, gesso_shader_kind kind,
                                        gesso_shader_kind other_kind)
{
    const GPtrArray *shaders = frame->engine->shaders;
    const engine_shader *shader = index < shaders->len ? shaders->pdata[index] : NULL;
    if (!shader)
        (void)MISUSE(frame, "there is no shader %u: the engine has %u", index, shaders->len);
    else if (shader->desc.kind != kind && shader->desc.kind != other_kind)
        (void)MISUSE(frame, "shader '%s' is of the wrong kind for this call", shader->desc.name);
    return frame->error ? NULL : shader;
}

static gesso_batch_list create_batches(gesso_frame *frame, uint32_t shader, int split)
{
    if (!find_shader(frame, shader, GESSO_SHADER_SURFACE, GESSO_SHADER_MESH))
        return (gesso_batch_list){0};
    return (gesso_batch_list){lend(frame, HANDLE_BATCH_LIST, engine_batch_list(frame->engine, shader, split), 0)};
}

static gesso_batch_list create_material_batches(gesso_frame *frame, uint32_t shader)
{
    return begin(frame, __func__) ? create_batches(frame, shader, SPLIT_BY_MATERIAL) : (gesso_batch_list){0};
}

static gesso_batch_list create_param_batches(gesso_frame *frame, uint32_t shader, const char *name)
{
    int split = SPLIT_BY_NOTHING;
    if (!begin(frame, __func__) || (name && !find_param(frame, name, &split)))
        return (gesso_batch_list){0};
    return create_batches(frame, shader, split);
}

static gesso_batch batch(gesso_frame *frame, gesso_batch_list list, uint32_t index)
{
    const handle *found = begin(frame, __func__) ? frame_handle(frame, list.id, HANDLE_BATCH_LIST) : NULL;
    batch_list *batches = found ? found->object : NULL;
    return (gesso_batch){batches && index < batches->batch_count ? lend(frame, HANDLE_BATCH, batches, index) : 0};
}

/* Drawing --------------------------------------------------------------------------------------------------------- */

static bool check_draw(gesso_frame *frame, const gesso_shader_desc *shader, uint32_t state)
{
    uint32_t blend = state & DRW_BLENDS;
    if (state & ~(uint32_t)STATES || blend & (blend - 1))
        return MISUSE(frame, "the state has unknown bits, or two ways to blend");
    drw_texture *const *colors = frame->pass->target.colors;
    bool adds =
        blend || (shader->kind == GESSO_SHADER_SURFACE && drw_pass_is_resolved(frame->engine->canvas, frame->pass));
    for (int i = 0; i < DRW_MAX_COLORS && colors[i]; i++) {
        if (adds && drw_format_is_single(colors[i]->format) &&
            !(frame->engine->device->abilities & GESSO_NEEDS_FLOAT_BLENDING))
            return MISUSE(frame, "this device can't blend into the 32-bit floats of attachment %d", i);
        if (adds && drw_format_is_single(colors[i]->format) &&
            !(frame->engine->plugin->engine.needs & GESSO_NEEDS_FLOAT_BLENDING))
            trace_undeclared(frame->given->trace,
                             "shader '%s' blends into 32-bit floats, without GESSO_NEEDS_FLOAT_BLENDING", shader->name);
        if (shader->outputs ? !shader->outputs[i].name : i > 0)
            return MISUSE(frame, "shader '%s' has no output for attachment %d of the bound framebuffer", shader->name,
                          i);
        if ((shader->outputs && shader->outputs[i].type == GESSO_INT) != drw_format_is_integer(colors[i]->format))
            return MISUSE(frame, "of shader '%s' and attachment %d, one has integers and one floats", shader->name, i);
    }
    return true;
}

/* Unless `all`, the first new program is left to the draw that needs it at once. */
static void expect_batches(gesso_frame *frame, const batch_list *list, const gesso_input *given, bool all)
{
    const engine_shader *shader = frame->engine->shaders->pdata[list->shader];
    shader_inputs inputs;
    drw_batch each = {list->partition, 0, shader->shader, shader->desc.kind, .inputs = inputs.values};
    for (; each.index < list->batch_count && frame_constants(frame, shader, given, list, each.index, &inputs);
         each.index++)
        all |= drw_expect_batch(frame->engine->canvas, frame->pass, &each, all);
}

static void draw_batches(gesso_frame *frame, const batch_list *list, uint32_t first, uint32_t end, uint32_t state,
                         const gesso_input *given)
{
    drw_canvas *canvas = frame->engine->canvas;
    const engine_shader *shader = frame->engine->shaders->pdata[list->shader];
    if (!check_draw(frame, &shader->desc, state))
        return;
    shader_inputs inputs;
    drw_batch drawn = {list->partition, first, shader->shader, shader->desc.kind, state, inputs.values};
    if (end - first > 1)
        expect_batches(frame, list, given, false);
    for (; !frame->error && drawn.index < end; drawn.index++)
        if (!frame_inputs(frame, shader, given, list, drawn.index, &inputs) ||
            !drw_draw_batch(canvas, frame->pass, &drawn, &frame->error))
            return;
    if (state & GESSO_DEPTH_WRITE && drawn.kind == GESSO_SHADER_SURFACE && frame->pass->target.depth &&
        drw_pass_is_resolved(canvas, frame->pass))
        drw_draw_depth(canvas, frame->pass, &frame->error);
    mark(frame, shader);
}

static void draw_batch(gesso_frame *frame, gesso_batch one, uint32_t state, const gesso_input *inputs)
{
    const handle *found = begin(frame, __func__) ? frame_handle(frame, one.id, HANDLE_BATCH) : NULL;
    if (found)
        draw_batches(frame, found->object, found->index, found->index + 1, state, inputs);
}

static void draw_batch_list(gesso_frame *frame, gesso_batch_list list, uint32_t state, const gesso_input *inputs)
{
    const handle *found = begin(frame, __func__) ? frame_handle(frame, list.id, HANDLE_BATCH_LIST) : NULL;
    if (found)
        draw_batches(frame, found->object, 0, ((const batch_list *)found->object)->batch_count, state, inputs);
}

static void expect(gesso_frame *frame, uint32_t index, const gesso_input *given)
{
    const engine_shader *shader =
        begin(frame, __func__) ? find_shader(frame, index, GESSO_SHADER_SURFACE, GESSO_SHADER_FULLSCREEN) : NULL;
    shader_inputs inputs;
    if (shader && shader->desc.kind == GESSO_SHADER_SURFACE) {
        const handle *found = frame_handle(frame, create_batches(frame, index, SPLIT_BY_NOTHING).id, HANDLE_BATCH_LIST);
        if (found)
            expect_batches(frame, found->object, given, true);
    } else if (shader && frame_constants(frame, shader, given, NULL, 0, &inputs)) {
        drw_shader_expect(shader->shader, (drw_variant){.run = DRW_RUN_FULLSCREEN}, &frame->engine->canvas->desc.shape,
                          inputs.values, true);
    }
}

static void draw_depth(gesso_frame *frame)
{
    if (begin(frame, __func__) && (frame->pass->target.depth || MISUSE(frame, "the bound framebuffer has no depth")) &&
        drw_draw_depth(frame->engine->canvas, frame->pass, &frame->error))
        mark(frame, NULL);
}

static bool read_shadow_views(gesso_frame *frame, const gesso_shadows_desc *desc, const drw_texture *atlas,
                              GArray *views)
{
    for (uint32_t i = 0; desc->views && i < desc->view_count; i++) {
        gesso_view given;
        abi_read(ABI_VIEW, frame->engine->plugin->engine.abi_version, desc->views, i, &given);
        uint64_t x = given.tile[0], y = given.tile[1], side = given.tile[2];
        if (!side || x + side > (uint64_t)atlas->width || y + side > (uint64_t)atlas->height)
            return MISUSE(frame, "the tile of view %u is empty, or not inside the atlas", i);
        drw_shadow_view view = {.tile = {(int)x, (int)y, (int)(x + side), (int)(y + side)}};
        if (!read_view(frame, &given, 1, &view.camera))
            return false;
        g_array_append_val(views, view);
    }
    return true;
}

static uint32_t draw_shadows(gesso_frame *frame, const gesso_shadows_desc *given)
{
    gesso_shadows_desc desc;
    const handle *found = begin(frame, __func__) && read_struct(frame, ABI_SHADOWS, given, &desc)
                              ? frame_handle(frame, desc.atlas.id, HANDLE_TEXTURE)
                              : NULL;
    drw_texture *atlas = found ? found->object : NULL;
    g_autoptr(GArray) views = g_array_new(false, false, sizeof(drw_shadow_view));
    if (!found || !check_bits(frame, desc.flags, GESSO_SHADOWS_THROUGH_GLASS) ||
        !((atlas->format == GESSO_DEPTH && !found->transient) ||
          MISUSE(frame, "the atlas must be of GESSO_DEPTH, and from create_texture")) ||
        !read_shadow_views(frame, &desc, atlas, views))
        return 0;
    drw_shadows *shadows = g_hash_table_lookup(frame->engine->shadows, atlas);
    if (!shadows)
        g_hash_table_insert(frame->engine->shadows, atlas, shadows = drw_shadows_new(atlas));
    uint32_t drawn = drw_shadows_update(shadows, frame->engine->canvas, vec3_from_doubles(desc.origin),
                                        desc.flags & GESSO_SHADOWS_THROUGH_GLASS, views, &frame->error);
    mark(frame, NULL);
    return drawn;
}

static void draw_background(gesso_frame *frame, uint32_t flags)
{
    if (!begin(frame, __func__) || !check_bits(frame, flags, GESSO_BACKGROUND_WHOLE))
        return;
    const profile_keys *keys = &frame->engine->settings->keys;
    const drw_texture *color = frame->pass->target.colors[0];
    if (!(color && !drw_format_is_integer(color->format)) &&
        !MISUSE(frame, "the bound framebuffer has no float colour"))
        return;
    if (keys->render.transparent.number && drw_pass_is_resolved(frame->engine->canvas, frame->pass))
        return;

    bool world = !(flags & GESSO_BACKGROUND_GRADIENT);
    drw_background background = engine_background(frame->engine, world);
    background.whole = flags & GESSO_BACKGROUND_WHOLE;
    if (world && keys->world.hdri.node)
        background.environment = engine_image(frame->engine, NULL, &keys->world.hdri, &frame->error);
    if (!frame->error)
        drw_draw_background(frame->engine->canvas, frame->pass, &background, &frame->error);
    mark(frame, NULL);
}

static void draw_fullscreen(gesso_frame *frame, uint32_t index, uint32_t state, const gesso_input *given)
{
    const engine_shader *shader = begin(frame, __func__) ? find_shader(frame, index, GESSO_SHADER_FULLSCREEN, 0) : NULL;
    shader_inputs inputs;
    if (shader && check_draw(frame, &shader->desc, state) && frame_inputs(frame, shader, given, NULL, 0, &inputs) &&
        drw_fullscreen(frame->engine->canvas, frame->pass, shader->shader, state, inputs.values, &frame->error))
        mark(frame, shader);
}

static void dispatch(gesso_frame *frame, uint32_t index, const uint32_t groups[3], const gesso_input *given)
{
    const engine_shader *shader = begin(frame, __func__) ? find_shader(frame, index, GESSO_SHADER_COMPUTE, 0) : NULL;
    shader_inputs inputs;
    if (shader &&
        ((groups && (groups[0] | groups[1] | groups[2]) <= 65535) ||
         MISUSE(frame, "groups must be three numbers up to 65535")) &&
        frame_inputs(frame, shader, given, NULL, 0, &inputs) &&
        drw_dispatch(frame->engine->canvas, frame->pass, shader->shader, groups, inputs.values, &frame->error))
        mark(frame, shader);
}

const gesso_drw engine_drw_table = {
    .info = info,
    .param = param,
    .param_vector = param_vector,
    .fail = fail,
    .create_shader = create_shader,
    .create_texture = create_texture,
    .free_texture = free_texture,
    .create_buffer = create_buffer,
    .free_buffer = free_buffer,
    .bind_framebuffer = bind_framebuffer,
    .unbind_framebuffer = unbind_framebuffer,
    .clear = clear,
    .reduce = reduce,
    .attachment = attachment,
    .prepass_depth = prepass_depth,
    .set_view = set_view,
    .look_past = look_past,
    .create_material_batches = create_material_batches,
    .create_param_batches = create_param_batches,
    .batch = batch,
    .draw_batch = draw_batch,
    .draw_batch_list = draw_batch_list,
    .expect = expect,
    .draw_depth = draw_depth,
    .draw_shadows = draw_shadows,
    .draw_background = draw_background,
    .draw_fullscreen = draw_fullscreen,
    .dispatch = dispatch,
};
