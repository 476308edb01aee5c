#include "framework/profile/pass_set.h"

const char *const pass_names[HOST_PASSES + 1] = {
    "crypto_object", "crypto_material", "crypto_asset", "depth",  "distance",    "normal",
    "camera_normal", "position",        "uv",           "motion", "object_index"};

void pass_set_add(pass_set *self, const char *name)
{
    if (!pass_set_has(self, name))
        g_ptr_array_add(self, (void *)name);
}

bool pass_set_has(const pass_set *self, const char *name)
{
    return self && g_ptr_array_find_with_equal_func((GPtrArray *)self, name, g_str_equal, NULL);
}

unsigned pass_set_matte_layers(const pass_set *self)
{
    unsigned layers = 0;
    for (int pass = PASS_CRYPTO_OBJECT; pass <= PASS_CRYPTO_ASSET; pass++)
        layers |= (unsigned)pass_set_has_host(self, pass) << pass;
    return layers;
}

bool pass_set_needs_points(const pass_set *self)
{
    for (int pass = PASS_DISTANCE; pass < HOST_PASSES; pass++)
        if (pass_set_has_host(self, pass))
            return true;
    return false;
}
