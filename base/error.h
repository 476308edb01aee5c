/* The GError domain of every layer. Its codes are gesso_status. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <gesso/base.h>
#include <glib.h>

#define GESSO_ERROR g_quark_from_static_string("gesso")

/* Sets the error and is false, for `return FAIL(error, GESSO_ERROR_LIMIT, "...")`. */
#define FAIL(error, status, ...) (g_set_error(error, GESSO_ERROR, status, __VA_ARGS__), false)

#endif
