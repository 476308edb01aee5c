#include "scene/gltf/gltf.h"

#include <string.h>

static char *locate(const gltf *reader, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);
static char *locate(const gltf *reader, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    if (!reader->array)
        return g_strdup_printf("%s: %s", reader->scene->path, text);
    return g_strdup_printf("%s: %s[%zu]: %s", reader->scene->path, reader->array, reader->index, text);
}

void gltf_fail(gltf *reader, gesso_status status, const char *format, ...)
{
    if (reader->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = locate(reader, format, arguments);
    va_end(arguments);
    reader->error = g_error_new_literal(GESSO_ERROR, status, message);
}

void gltf_warn(gltf *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(reader->scene->warnings, locate(reader, format, arguments));
    va_end(arguments);
}

/* Some exporters write null for what is absent. */
static json_t *field(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static json_t *typed_field(gltf *reader, json_t *object, const char *key, json_type type, const char *type_name)
{
    json_t *value = field(object, key);
    if (!value || json_typeof(value) == type || (type == JSON_TRUE && json_is_false(value)))
        return value;
    gltf_invalid(reader, "%s must be %s", key, type_name);
    return NULL;
}

void gltf_take_error(gltf *reader, GError *failure)
{
    if (failure)
        gltf_fail(reader, (gesso_status)failure->code, "%s", failure->message);
    g_clear_error(&failure);
}

json_t *gltf_require(gltf *reader, json_t *object, const char *key)
{
    if (!field(object, key))
        gltf_invalid(reader, "%s is missing", key);
    return object;
}

json_t *gltf_object(gltf *reader, json_t *object, const char *key)
{
    return typed_field(reader, object, key, JSON_OBJECT, "an object");
}

json_t *gltf_array(gltf *reader, json_t *object, const char *key)
{
    return typed_field(reader, object, key, JSON_ARRAY, "an array");
}

json_t *gltf_extension(gltf *reader, json_t *object, const char *name)
{
    return gltf_object(reader, gltf_object(reader, object, "extensions"), name);
}

const char *gltf_string(gltf *reader, json_t *object, const char *key)
{
    return json_string_value(typed_field(reader, object, key, JSON_STRING, "a string"));
}

bool gltf_bool(gltf *reader, json_t *object, const char *key)
{
    json_t *value = typed_field(reader, object, key, JSON_TRUE, "true or false");
    return json_is_true(value);
}

double gltf_number(gltf *reader, json_t *object, const char *key, double otherwise)
{
    json_t *value = typed_field(reader, object, key, JSON_REAL, "a number");
    return value ? json_real_value(value) : otherwise;
}

static size_t as_size(gltf *reader, json_t *value, const char *what)
{
    double number = json_real_value(value);
    if (json_is_real(value) && number >= 0 && number <= 0x1p40 && number == floor(number))
        return (size_t)number;
    gltf_invalid(reader, "%s must be a whole number from 0 to 2^40", what);
    return 0;
}

size_t gltf_size(gltf *reader, json_t *object, const char *key, size_t otherwise)
{
    json_t *value = field(object, key);
    return value ? as_size(reader, value, key) : otherwise;
}

bool gltf_numbers(gltf *reader, json_t *object, const char *key, double *numbers, size_t count)
{
    json_t *array = gltf_array(reader, object, key);
    bool fits = json_array_size(array) == count;
    for (size_t i = 0; fits && i < count; i++) {
        json_t *item = json_array_get(array, i);
        fits = json_is_real(item);
        numbers[i] = json_real_value(item);
    }
    if (array && !fits)
        gltf_invalid(reader, "%s must have %zu numbers", key, count);
    return array != NULL;
}

int gltf_choice(gltf *reader, json_t *object, const char *key, const char *const *choices)
{
    const char *text = gltf_string(reader, object, key);
    for (int i = 0; text && choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    if (text) {
        g_autofree char *list = g_strjoinv(", ", (char **)choices);
        gltf_invalid(reader, "%s is '%.80s', not one of %s", key, text, list);
    }
    return 0;
}

int gltf_as_index(gltf *reader, json_t *value, const char *what, size_t count)
{
    size_t index = as_size(reader, value, what);
    if (index >= count)
        gltf_invalid(reader, "%s is %zu, but there are only %zu", what, index, count);
    return gltf_ok(reader) ? (int)index : -1;
}

int gltf_index(gltf *reader, json_t *object, const char *key, size_t count)
{
    json_t *value = field(object, key);
    return value ? gltf_as_index(reader, value, key, count) : -1;
}

size_t gltf_count(const gltf *reader, const char *array)
{
    return json_array_size(json_object_get(reader->root, array));
}

json_t *gltf_item(const gltf *reader, const char *array, int index)
{
    return json_array_get(json_object_get(reader->root, array), (size_t)index);
}

const char *gltf_name(gltf *reader, json_t *object, const char *kind)
{
    const char *name = gltf_string(reader, object, "name");
    return scene_keep(reader->scene, name && *name ? g_strdup(name) : g_strdup_printf("%s%zu", kind, reader->index));
}
