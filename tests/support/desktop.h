/* `gesso view` under an X server of the test's own. Without Xvfb and xdotool, the test is skipped. */
#ifndef TESTS_DESKTOP_H
#define TESTS_DESKTOP_H

#include "tests/support/view.h"

void desktop_start(void);

/* Sets a property of bytes on the root window. */
void desktop_set(const char *name, const char *type, const void *bytes, size_t size);

/* Starts it, with its output in view.out and view.err, and waits for its picture unless `arguments` end with &. */
void viewer_open(const char *arguments);

/* Runs xdotool, and waits until the picture is at rest. */
void viewer_do(const char *commands);

/* The same without that wait. */
void viewer_send(const char *commands);

void viewer_drop(const char *path);

/* These wait, and end the test if it takes too long. The first is for the end of the window's title. */
void viewer_await_title(const char *ending);
char *viewer_await_text(const char *file, const char *part);
void viewer_await_pixel(int x, int y, const double rgb[3]);

/* The window's codes, from 0 to 1. */
image viewer_capture(void);

/* The processor's time that it has used. */
double viewer_seconds(void);

/* Presses q, and claims that it ends well. */
void viewer_quit(void);

#endif
