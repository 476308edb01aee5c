#include "framework/engine/trace.h"

trace trace_start(drw_device *device)
{
    return (trace){device,        json_object(),          json_object(),
                   json_object(), g_get_monotonic_time(), device ? device->draw_calls : 0};
}

void trace_mark(trace *self, const char *format, ...)
{
    if (!self)
        return;
    if (self->device)
        self->device->backend->finish(self->device);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    gint64 now = g_get_monotonic_time();
    size_t calls = self->device ? self->device->draw_calls : 0;
    const json_t *old = json_object_get(self->passes, name);
    json_object_set_new(
        self->passes, name,
        json_pack("{ss sf sI}", "name", name, "seconds",
                  json_number_value(json_object_get(old, "seconds")) + (double)(now - self->marked_at) / G_USEC_PER_SEC,
                  "draw_calls",
                  json_integer_value(json_object_get(old, "draw_calls")) + (json_int_t)(calls - self->draw_calls)));
    self->marked_at = now;
    self->draw_calls = calls;
}

void trace_undeclared(trace *self, const char *format, ...)
{
    if (!self)
        return;
    va_list arguments;
    va_start(arguments, format);
    json_t *sentence = json_vsprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(self->undeclared, json_string_value(sentence), sentence);
}

/* It frees the object. */
static json_t *values_of(json_t *object)
{
    json_t *list = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append(list, json_object_iter_value(at));
    json_decref(object);
    return list;
}

json_t *trace_finish(trace *self, int32_t frame)
{
    return json_pack("{si so so so}", "frame", frame, "passes", values_of(self->passes), "handles", self->handles,
                     "undeclared", values_of(self->undeclared));
}
