/*
 * A panel of controls in immediate mode. It is a module of its own, through Dear ImGui, and draws into bytes in memory.
 * There is one panel at a time, on one thread.
 */
#ifndef DRW_WIDGETS_H
#define DRW_WIDGETS_H

#include "drw/window.h"

typedef struct {
    double min, max; /* Equal values mean no limit. */
    bool is_whole;
} drw_widget_range;

typedef struct {
    void (*open)(const char *font_path, double scale);
    void (*close)(void);

    /* Notes an event, whose x counts from the panel's left. Returns whether the panel wants it for itself. */
    bool (*take)(const drw_event *event);

    /* The controls go between these two. Unless `pixels` is NULL, the second draws into its RGB bytes. */
    void (*begin)(int width, int height);
    void (*end)(uint8_t *pixels, size_t row_size);

    /* A heading that folds. Returns whether it is open. Labels need to differ only within a section. */
    bool (*section)(const char *label, bool is_open_at_first);
    void (*note)(const char *text);
    void (*explain)(const char *help); /* A tooltip for the control before it. */

    /* Each returns whether the user has changed its value. */
    bool (*button)(const char *label);
    bool (*toggle)(const char *label, bool *value);
    bool (*numbers)(const char *label, double *values, int count, drw_widget_range range);
    bool (*color)(const char *label, double codes[3]);
    bool (*choice)(const char *label, int *index, const char *const *names);
    bool (*text)(const char *label, char *buffer, size_t size);
} drw_widgets;

#define DRW_WIDGETS_MODULE "widgets.so"
#define DRW_WIDGETS_SYMBOL "gesso_widgets"

#endif
