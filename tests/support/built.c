#include "tests/support/built.h"

const float *square_corners(float side)
{
    float half = side / 2;
    const float corners[] = {-half, -half, 0, half, -half, 0, half, half, 0, -half, half, 0};
    return keep(g_memdup2(corners, sizeof corners));
}

gesso_geometry_desc square_geometry(float side)
{
    static const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    return (gesso_geometry_desc){
        .vertex_count = 4, .positions = square_corners(side), .elements = triangles, .element_count = 2};
}

gesso_builder *test_builder(gesso_context *context)
{
    return keep_with(gesso_builder_new(context ? context : test_context()), (GDestroyNotify)gesso_builder_free);
}

gesso_builder *builder_of(gesso_context *context, gesso_geometry_desc geometry)
{
    gesso_builder *builder = test_builder(context);
    uint32_t handle = gesso_builder_geometry(builder, &geometry);
    REQUIRE(gesso_builder_object(builder, &(gesso_object_desc){.geometries = &handle, .geometry_count = 1}),
            "the geometry is refused");
    return builder;
}

void add_built(gesso_renderer *renderer, const char *name, gesso_builder *builder, const double *transform)
{
    REQUIRE(gesso_renderer_add(renderer, &(gesso_part_desc){name, .builder = builder, .transform = transform}),
            "'%s' is not added", name);
}

void set_key(gesso_renderer *renderer, const char *key, const char *yaml)
{
    REQUIRE(gesso_renderer_set(renderer, key, yaml), "%s is not set to %s", key, yaml);
}
