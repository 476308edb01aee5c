/* What programs that embed Gesso and engines that plug into it have in common. */
#ifndef GESSO_BASE_H
#define GESSO_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The version of these headers. A struct that crosses the boundary in either direction only ever grows at its end,
 * and zero is the default of every field. Whoever fills one in states this number once, in an `abi_version` field,
 * and from it the library knows the size of all the structs that come from there, in arrays too.
 */
#define GESSO_ABI_VERSION 2

#ifdef __cplusplus
#define GESSO_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define GESSO_EXPORT __attribute__((visibility("default")))
#endif

typedef enum gesso_status {
    GESSO_OK,
    GESSO_ERROR_USAGE,   /* The request makes no sense, whatever the files hold. */
    GESSO_ERROR_FILE,    /* A file could not be read or written. */
    GESSO_ERROR_INVALID, /* A scene, profile or image breaks the rules of its format. */
    GESSO_ERROR_LIMIT,   /* The job is larger than Gesso, the device or the memory allows. */
    GESSO_ERROR_DEVICE,  /* There is no usable graphics driver, or it failed. */
    GESSO_ERROR_ENGINE,  /* An engine was refused, misused the host or reported a failure. */
} gesso_status;

#endif
