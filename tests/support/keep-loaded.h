/* Drivers keep memory in their globals, which would look lost to LeakSanitizer once they were unloaded. */
#ifndef SUPPORT_KEEP_LOADED_H
#define SUPPORT_KEEP_LOADED_H

int dlclose(void *library);

__attribute__((weak, visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}

#endif
