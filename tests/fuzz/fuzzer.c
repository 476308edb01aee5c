/* libFuzzer's way in. scripts/fuzz runs it. */
#include "tests/support/parsers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is refused has a reason. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    bool accepted = parsers_try(g_getenv("GESSO_FUZZ"), data, size, &error);
    g_assert(accepted != (error != NULL));
    return 0;
}
