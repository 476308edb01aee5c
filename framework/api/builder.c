/* The functions of <gesso/builder.h>. Each copies the caller's description into today's layout, and passes it on. */
#include "framework/api/builder.h"

bool api_read_struct(const gesso_context *context, abi_struct kind, const void *given, void *out, GError **error)
{
    if (!given || context->desc.abi_version < 2)
        return FAIL(error, GESSO_ERROR_USAGE, "this call needs a description, and a context of version 2 or later");
    abi_read(kind, context->desc.abi_version, given, 0, out);
    return true;
}

gesso_builder *gesso_builder_new(gesso_context *context)
{
    gesso_builder *self = g_new(gesso_builder, 1);
    *self = (gesso_builder){context, builder_new("the built scene")};
    return self;
}

void gesso_builder_free(gesso_builder *self)
{
    if (self)
        builder_free(self->builder);
    g_free(self);
}

void gesso_builder_restart(gesso_builder *self)
{
    builder_restart(self->builder);
}

static bool read_desc(const gesso_builder *self, abi_struct kind, const void *given, void *out, GError **error)
{
    if (self->builder->is_finished)
        return FAIL(error, GESSO_ERROR_USAGE, "the builder has been added to a renderer, and takes no more");
    return api_read_struct(self->context, kind, given, out, error);
}

/* Returns `out`, or NULL if nothing is given. */
static const void *read_optional(const gesso_builder *self, abi_struct kind, const void *given, void *out)
{
    return given && read_desc(self, kind, given, out, NULL) ? out : NULL;
}

static const void *read_array(const gesso_builder *self, abi_struct kind, const void *given, GPtrArray *memory)
{
    size_t count;
    return abi_read_array(kind, self->context->desc.abi_version, given, &count, memory);
}

uint32_t gesso_builder_image(gesso_builder *self, const gesso_image_desc *given)
{
    GError **error = context_error(self->context);
    gesso_image_desc desc;
    return read_desc(self, ABI_BUILT_IMAGE, given, &desc, error) ? builder_add_image(self->builder, &desc, error) : 0;
}

uint32_t gesso_builder_material(gesso_builder *self, const gesso_material_desc *given)
{
    GError **error = context_error(self->context);
    gesso_material_desc desc;
    if (!read_desc(self, ABI_BUILT_MATERIAL, given, &desc, error))
        return 0;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    desc.inputs = read_array(self, ABI_BUILT_INPUT, desc.inputs, memory);
    return builder_add_material(self->builder, &desc, error);
}

uint32_t gesso_builder_geometry(gesso_builder *self, const gesso_geometry_desc *given)
{
    GError **error = context_error(self->context);
    gesso_geometry_desc desc;
    if (!read_desc(self, ABI_BUILT_GEOMETRY, given, &desc, error))
        return 0;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    desc.attributes = read_array(self, ABI_BUILT_ATTRIBUTE, desc.attributes, memory);
    return builder_add_geometry(self->builder, &desc, error);
}

uint32_t gesso_builder_object(gesso_builder *self, const gesso_object_desc *given)
{
    GError **error = context_error(self->context);
    gesso_object_desc desc;
    if (!read_desc(self, ABI_BUILT_OBJECT, given, &desc, error))
        return 0;
    gesso_light_desc light;
    gesso_camera_desc camera;
    gesso_dome_desc dome;
    desc.light = read_optional(self, ABI_BUILT_LIGHT, desc.light, &light);
    desc.camera = read_optional(self, ABI_BUILT_CAMERA, desc.camera, &camera);
    desc.dome = read_optional(self, ABI_BUILT_DOME, desc.dome, &dome);
    return builder_add_object(self->builder, &desc, error);
}
