/*
 * The state of a viewport, which belongs to the window's thread, and the functions that its files share.
 *
 * event_loop.c passes keys to bindings.c and the mouse to pointer.c. Those change the state, directly or through
 * navigation.c, and state.c sends the worker a new request. When the worker replies with a picture, output.c presents
 * it under the text that hud.c draws. panel.c puts controls.c beside it, which change the profile through edits.c.
 */
#ifndef VIEWPORT_STATE_H
#define VIEWPORT_STATE_H

#include "drw/widgets.h"
#include "framework/viewport/orbit.h"
#include "framework/viewport/screen.h"
#include "framework/viewport/viewport.h"
#include "framework/viewport/watch.h"

/* What the pressed mouse button is doing. UNDECIDED may still become either a click or a drag. */
typedef enum { NOT_DRAGGING, UNDECIDED, TURNING, PANNING, SCRUBBING } dragging;

/* A click that picks an object. */
typedef struct {
    bool pending; /* The click waits for a picture that has mattes. */
    bool adds;    /* The object is toggled in the selection, and does not replace it. */
    double at[2]; /* In the window's pixels. */
} click;

/* The controls to the right of the picture. */
typedef struct {
    const drw_widgets *widgets; /* NULL until it is first opened. */
    bool is_open;
    int width;
    uint32_t picked_material; /* Its matte id, or 0. */
    GStrv material_names;
    const scene *named; /* The scene that those names are of. */
    GStrv hdris;        /* The panoramas to choose from. */
} side_panel;

typedef struct {
    const viewport_desc *desc;
    const drw_windows *windows;
    drw_window *window;
    drw_window_shape shape; /* Without the panel. */
    bool is_resized;        /* The window has changed since `shape` was read. */
    worker *worker;
    watch *watch;
    double watched_at; /* When the files were last polled, by viewport_now. */
    gint64 opened_at;  /* When the document was last requested, by g_get_real_time. */
    font *font;
    bool closing;
    GError *failure; /* A fatal error, which ends the event loop. */

    /* The latest request to the worker, and what the worker has replied so far. */
    worker_request request;
    double changed_at; /* When the picture last became outdated, by viewport_now. */
    char *last_engine; /* The engine last tried, so that the user can step past one that fails. */
    bool is_opening;
    document_info *info; /* NULL until the first document is open. */
    snapshot snapshot;
    imbuf *overlay;
    box selected;     /* The bounds of the selection. */
    bool has_failed;  /* The latest requested picture could not be drawn. */
    bool is_current;  /* The snapshot answers the latest request. */
    bool is_complete; /* The snapshot has all of its samples. */

    /* A scene's camera, or an image's place in the window. */
    bool uses_orbit; /* Otherwise the camera is the profile's, or one of the scene's. */
    orbit orbit;
    bool fitted; /* The image is fitted to the window, and `placement` is unused. */
    placement placement;

    /* The user's changes to the profile. */
    side_panel panel;
    tree *edits;       /* NULL before the first. */
    bool is_restoring; /* The last were refused, so their error stays while the worker goes back. */

    /* The user's changes to the display transform. */
    char *view;   /* NULL keeps the profile's view. */
    double stops; /* Added to the profile's exposure. */
    bool proof_disabled;

    /* Cached steps from the snapshot to the window. output_show redoes those that have been dropped. */
    color_display display;
    bool has_display;
    imbuf *encoded;    /* The snapshot and its overlay, as bytes for the monitor. */
    bool is_presented; /* The window's contents are up to date. */

    uint32_t overlays; /* Those that are switched on, in either mode. */
    bool editing;      /* Edit mode, as opposed to object mode. */
    bool overlays_hidden, shows_help;

    bool playing;
    double play_origin; /* When the first frame was due, by viewport_now. */

    double pointer[2], pressed_at[2];
    dragging dragging;
    bool pressed_with_shift;
    click pick;
    bool saving; /* The picture is to be saved once it is final. */

    /* Text on the screen, each of which may be NULL. The readout describes the picked pixel. */
    char *readout, *status, *error;
    double status_until;
} viewport;

/* state.c */

/* The table of a module, or NULL and a reason in dlerror. */
const void *viewport_load_module(const viewport_desc *desc, const char *name, const char *symbol);
/* Monotonic time, in seconds. */
double viewport_now(void);
const profile_settings *viewport_settings(const viewport *self);
/* The scale of lines and text. */
double viewport_scale(const viewport *self);
/* The overlays that are visible in the present mode. */
uint32_t viewport_overlays(const viewport *self);
/* Whether the snapshot is current, complete, and not a draft. */
bool viewport_is_final(const viewport *self);
void viewport_request_picture(viewport *self, bool draft);
/* Requests a draft, because something in the picture has changed. */
void viewport_redraw(viewport *self);
void viewport_redraw_overlays(viewport *self);
/* Requests that the document be read again. */
void viewport_reopen(viewport *self);
/* Closes the window once a pending save is done. A second call closes it at once. */
void viewport_close(viewport *self);
/* Shows a line of text for a few seconds. */
void viewport_set_status(viewport *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Shows an error until the next document opens, and passes it to the `warn` callback. */
void viewport_report_error(viewport *self, const GError *error);
/* Returns `keys` with the user's view, exposure and soft proof applied. */
profile_keys viewport_display_keys(const viewport *self, profile_keys keys);
/* Drops the display transform and everything that was made with it. */
void viewport_reset_display(viewport *self);

/* navigation.c. These move a scene's camera, or an image in the window. Distances are in the window's pixels. */

void navigate_turn(viewport *self, double across, double down);
void navigate_pan(viewport *self, double across, double down);
void navigate_zoom(viewport *self, double factor);
void navigate_frame(viewport *self, const box *bounds);
/* Switches to the orbit camera and returns it, or NULL for an image. Call navigate_commit after changing it. */
orbit *navigate_take_camera(viewport *self);
/* Puts the camera into the request, and redraws. */
void navigate_commit(viewport *self);
/* `index` counts the document's frames, and wraps around at both ends. */
void navigate_to_frame(viewport *self, int64_t index);
/* Where the picture is in the window. */
placement navigate_placement(const viewport *self);

/* bindings.c */

void bindings_press(viewport *self, uint32_t key);
/* The list of keys, in two columns. The caller frees it. */
char *bindings_help(void);

/* pointer.c */

void pointer_handle(viewport *self, const drw_event *event);
/* Carries out a pending pick, if the snapshot has the mattes for it. */
void pointer_finish_pick(viewport *self);

/* edits.c */

/* Sets the key at a path to YAML, or to plain text, and redraws. */
void edits_set(viewport *self, const char *const *path, const char *yaml);
void edits_set_text(viewport *self, const char *const *path, const char *text);
/* The value at a path among the edits or else in the profile, or NULL. */
const tree *edits_find(const viewport *self, const char *const *path);
/* Goes back to the edits that the document was last drawn with. */
void edits_restore(viewport *self);
/* Drops those that name something of the scene. */
void edits_forget_scene(viewport *self);
/* Writes all that the window shows as a new profile. */
void edits_save_profile(viewport *self);

/* panel.c */

void panel_toggle(viewport *self);
/* Takes its width from `shape`, which has just been read. */
void panel_make_room(viewport *self);
/* These return whether the panel has used an event, or a dropped file. */
bool panel_take(viewport *self, const drw_event *event);
bool panel_take_file(viewport *self, const char *path);
/* Draws it into the right of the whole window's RGB bytes. */
void panel_draw(viewport *self, imbuf *window);
void panel_clear(side_panel *self);

/* controls.c */

/* Lists the panel's controls, and makes the edits that the user asks for with them. */
void controls_list(viewport *self);

/* output.c */

void output_show(viewport *self);
void output_save(viewport *self);
/* A numbered name in the current folder that no file has yet. The caller frees it. */
char *output_unused_name(const viewport *self, const char *extension);

/* hud.c */

/* The timeline's area in the window, which is empty if no timeline is shown. */
rect hud_timeline(const viewport *self);
void hud_draw(viewport *self, imbuf *window);

#endif
