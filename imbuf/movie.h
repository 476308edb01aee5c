/*
 * Writes movies, by streaming raw 16-bit frames to the program ffmpeg, whose output goes into a file draft. Errors name
 * the path.
 */
#ifndef IMBUF_MOVIE_H
#define IMBUF_MOVIE_H

#include "base/digest.h"
#include "imbuf/image_file.h"

typedef struct movie movie;

/* What a frame of a movie of this name can hold, with IMAGE_MOVIE; or 0 if it is no movie's name. */
unsigned movie_abilities(const char *path);

/* Checks that ffmpeg is installed, and that a movie can be tagged with this display's colours. */
bool movie_check(const char *path, const color_display *display, GError **error);

/* A movie must be used on one thread, which outlives it. Unless it is finished, it leaves no file. */
movie *movie_new(const char *path, double fps, int32_t first_frame, const image_write_options *options);
void movie_free(movie *self);

/* `codes` are shorts. The first frame gives the size, and its `notes` the metadata and whether there is alpha. */
bool movie_add(movie *self, const imbuf *codes, const layered_image *notes, GError **error);

/* Checks that all frames are in the file, and adds its draft to the array, which only needs committing. */
bool movie_finish(movie *self, GPtrArray *drafts, GError **error);

/* A movie's IMAGE_SOURCE_HASH starts empty, and this folds that of each frame into it. */
digest movie_fold_hash(digest so_far, const char *frame_hash);

/* Whether the file has all of so many frames, and was made from sources of this hash. */
bool movie_is_current(const char *path, const char *source_hash, size_t frame_count);

#endif
