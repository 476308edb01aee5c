/* What the files of the window's thread share. */
#ifndef VIEWPORT_STATE_H
#define VIEWPORT_STATE_H

#include "drw/window.h"
#include "framework/viewport/orbit.h"
#include "framework/viewport/screen.h"
#include "framework/viewport/viewport.h"
#include "framework/viewport/watch.h"

typedef enum { NOT_DRAGGING, UNDECIDED, TURNING, PANNING, SCRUBBING } dragging;

typedef struct {
    bool pending, adds;
    double at[2];
} click;

typedef struct {
    const viewport_desc *desc;
    const drw_windows *windows;
    drw_window *window;
    drw_window_shape shape;
    bool is_reshaped; /* Since that was asked for. */
    worker *worker;
    watch *watch;
    double watched_at;
    gint64 opened_at; /* As g_get_real_time has it. */
    font *font;
    bool closing;
    GError *failure; /* That ends it. */

    /* What the worker is asked for, and what it gave. */
    wish wish;
    double changed_at; /* When the picture last had to be drawn again, in seconds. */
    char *last_engine; /* That was tried, so that one which fails can be passed. */
    bool is_opening;
    document_facts *facts;
    still still;
    imbuf *overlay;
    box selected;
    bool has_failed;              /* The latest picture that was asked for. */
    bool is_current, is_complete; /* The still answers the wish; and all of its samples are in. */

    /* The camera, and an image's place in the window. */
    bool steered; /* Else the camera is the profile's, or one of the scene's. */
    orbit orbit;
    bool fitted;
    placement placement;

    /* The display. */
    char *view; /* NULL is the profile's. */
    double stops;
    bool unproofed;
    color_display display;
    bool has_display; /* It and the next two are dropped when they are outdated. */
    imbuf *codes;
    bool is_shown;

    uint32_t overlays;
    bool editing, overlays_hidden, helping;

    bool playing;
    double play_origin; /* When the first frame was due. */

    double pointer[2], pressed_at[2];
    dragging dragging;
    bool pressed_with_shift;
    click pick;
    bool saving;

    /* Text on the screen. */
    char *readout, *note, *error;
    double note_until;
} viewport;

/* viewport.c */
double viewport_now(void);
const profile_settings *viewport_settings(const viewport *self);
double viewport_scale(const viewport *self);
uint32_t viewport_overlays(const viewport *self); /* Those that show in this mode. */
bool viewport_is_final(const viewport *self);

/* These ask the worker again: for a draft, for overlays, or for the document. */
void viewport_redraw(viewport *self);
void viewport_reoverlay(viewport *self);
void viewport_reopen(viewport *self);

/* It waits for a picture that is to be saved, unless it is called again. */
void viewport_close(viewport *self);

/* A line that stays for a moment, and an error that stays until the next document opens. */
void viewport_note(viewport *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void viewport_complain(viewport *self, const GError *error);

/* navigation.c. These move the camera or, for an image, its place. Distances are in the window's pixels. */
void navigate_turn(viewport *self, double across, double down);
void navigate_pan(viewport *self, double across, double down);
void navigate_zoom(viewport *self, double factor);
void navigate_frame(viewport *self, const box *bounds);
orbit *navigate_steer(viewport *self); /* NULL for an image. Follow a change with the next. */
void navigate_commit(viewport *self);
void navigate_to_frame(viewport *self, int64_t index); /* It wraps around. */
placement navigate_placement(const viewport *self);

/* bindings.c */
void bindings_press(viewport *self, uint32_t key);
char *bindings_help(void);

/* pointer.c */
void pointer_handle(viewport *self, const drw_event *event);
void pointer_finish_pick(viewport *self); /* If one waits, and the still can answer it. */

/* output.c */
profile_keys output_keys(const viewport *self, profile_keys keys); /* With the user's view, exposure and proof. */
void output_regrade(viewport *self);
void output_show(viewport *self);
void output_save(viewport *self);

/* hud.c */
rect hud_timeline(const viewport *self); /* Empty if it has none. */
void hud_draw(viewport *self, imbuf *window);

#endif
