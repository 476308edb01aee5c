/* Views other than the camera's: of a pass, of shadow maps, and past glass. */
#include "framework/engine/drw_table/table.h"

#include "drw/rounds.h"
#include "drw/shadows.h"
#include "framework/prepare/upload.h"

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

void table_set_view(gesso_frame *frame, const gesso_view *given, float image_from_render[16])
{
    gesso_view view;
    if (!table_begin(frame, CALL))
        return;
    const drw_texture *target = drw_target_texture(&frame->pass->target);
    if (given && !(table_read(frame, ABI_VIEW, given, &view) &&
                   read_view(frame, &view, (double)target->width / target->height, &frame->pass->camera)))
        return;
    frame->pass->has_camera = given != NULL;
    drw_view seen = drw_pass_view(frame->engine->canvas, frame->pass);
    if (image_from_render)
        drw_view_image_matrix(&seen, (float(*)[4])image_from_render);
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

uint32_t table_draw_shadows(gesso_frame *frame, const gesso_shadows_desc *given)
{
    gesso_shadows_desc desc;
    const handle *found = table_begin(frame, CALL) && table_read(frame, ABI_SHADOWS, given, &desc)
                              ? frame_handle(frame, desc.atlas.id, HANDLE_TEXTURE)
                              : NULL;
    drw_texture *atlas = found ? found->object : NULL;
    g_autoptr(GArray) views = g_array_new(false, false, sizeof(drw_shadow_view));
    if (!found || !table_check_bits(frame, desc.flags, GESSO_SHADOWS_THROUGH_GLASS) ||
        !((atlas->format == GESSO_DEPTH && !found->transient) ||
          MISUSE(frame, "the atlas must be of GESSO_DEPTH, and from create_texture")) ||
        !read_shadow_views(frame, &desc, atlas, views))
        return 0;
    bool reads_glass = desc.flags & GESSO_SHADOWS_THROUGH_GLASS;
    if (reads_glass && !prepared_upload_images(frame->engine->prepared, frame->engine->canvas, &frame->error))
        return 0;
    drw_shadows *shadows = g_hash_table_lookup(frame->engine->shadows, atlas);
    if (!shadows)
        g_hash_table_insert(frame->engine->shadows, atlas, shadows = drw_shadows_new(atlas));
    uint32_t drawn = drw_shadows_update(shadows, frame->engine->canvas, vec3_from_doubles(desc.origin), reads_glass,
                                        views, &frame->error);
    table_mark(frame, NULL);
    return drawn;
}

void table_look_past(gesso_frame *frame, uint32_t features)
{
    if (table_begin(frame, CALL) && table_check_bits(frame, features, GESSO_MATERIAL_TRANSMISSION) &&
        drw_look_past(frame->engine->canvas, features, &frame->error))
        table_mark(frame, NULL);
}
