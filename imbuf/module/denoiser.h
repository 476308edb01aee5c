/*
 * Intel's Open Image Denoise as a loadable module. It is optional, and its trained weights take 50 MB, so the library
 * loads it only when a picture is to be denoised.
 */
#ifndef IMBUF_MODULE_DENOISER_H
#define IMBUF_MODULE_DENOISER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The module's file in the library's folder, and the name of the denoiser_module that it exports. */
#define DENOISER_MODULE "denoiser.so"
#define DENOISER_SYMBOL "imbuf_denoiser"

/* Each image is three floats to a pixel, with no gaps. */
typedef struct {
    size_t width, height;
    float *color;           /* Linear. The result replaces it. */
    float *albedo, *normal; /* Either may be NULL. The normal counts only with an albedo. */
    unsigned threads;
    const atomic_bool *cancelled; /* Optional. If it becomes true, `color` may be left half done. */
} denoiser_task;

typedef struct {
    /* If it fails, it writes the reason into `message`. Any thread may call it. */
    bool (*run)(const denoiser_task *task, char *message, size_t message_size);
} denoiser_module;

#endif
