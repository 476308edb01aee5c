#include "framework/api/context.h"

#include "base/file.h"
#include "base/process.h"
#include "drw/devices.h"
#include "framework/engine/engine.h"
#include "framework/plugin/abi.h"

#include <dlfcn.h>
#include <stdlib.h>

const char *gesso_version(void)
{
    return PACKAGE_VERSION;
}

void gesso_free(char *text)
{
    g_free(text);
}

/* The build tree and an installation both have this folder beside the library, wherever they are moved. */
static char *find_home(void)
{
    Dl_info library;
    dladdr(&engine_host, &library);
    g_autofree char *path = g_canonicalize_filename(library.dli_fname, NULL), *real = realpath(library.dli_fname, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : path);
    return g_build_filename(folder, GESSO_HOME_NAME, NULL);
}

gesso_context *gesso_context_new(const gesso_context_desc *desc)
{
    if (!desc || desc->abi_version < 1 || desc->abi_version > GESSO_ABI_VERSION)
        return NULL;
    drw_prepare_drivers();
    gesso_context *context = g_new0(gesso_context, 1);
    abi_read(ABI_CONTEXT, desc->abi_version, desc, 0, &context->desc);
    context->home = context->desc.home ? g_canonicalize_filename(context->desc.home, NULL) : find_home();
    context->registry = registry_new(context->home, &engine_host);
    context->resources = render_resources_new();
    context->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return context;
}

void gesso_context_free(gesso_context *context)
{
    if (!context || process_lost_threads()) /* Then an engine's `release` might wait for a thread. */
        return;
    render_resources_clear(&context->resources);
    registry_free(context->registry);
    g_clear_error(&context->error);
    g_hash_table_unref(context->notes);
    g_free(context->home);
    g_free(context);
}

gesso_status gesso_last_status(const gesso_context *context)
{
    if (!context->error)
        return GESSO_OK;
    return context->error->domain == GESSO_ERROR ? (gesso_status)context->error->code : GESSO_ERROR_FILE;
}

const char *gesso_last_error(const gesso_context *context)
{
    return context->error ? context->error->message : "";
}

GError **context_error(gesso_context *context)
{
    g_clear_error(&context->error);
    return &context->error;
}

bool context_warn(gesso_context *context, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (context->desc.strict)
        return FAIL(error, GESSO_ERROR_INVALID, "%s", message);
    if (context->heard)
        g_ptr_array_add(context->heard, g_strdup(message));
    if (context->desc.warning)
        context->desc.warning(context->desc.user, message);
    return true;
}

bool context_warn_all(gesso_context *context, const GPtrArray *warnings, GError **error)
{
    for (unsigned i = 0; i < warnings->len; i++)
        if (!context_warn(context, error, "%s", (const char *)warnings->pdata[i]))
            return false;
    return true;
}

void context_note(gesso_context *context, const char *message)
{
    bool is_new = g_hash_table_add(context->notes, g_strdup(message));
    if (is_new && context->desc.note)
        context->desc.note(context->desc.user, message);
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

/* GLib allocates with malloc, as Jansson does. */
char *json_finish(json_t *value)
{
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(value);
    return text;
}
