#include "imbuf/movie.h"

#include "base/file.h"
#include "base/process.h"
#include "imbuf/codecs.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *pattern, *arguments;
    const char *opaque, *see_through; /* Its pixel formats. The second is NULL if it has no alpha. */
    int step;                         /* Of its sizes. */
    double crf_slope;                 /* For each point of quality below 100. */
} movie_format;

static const movie_format formats[] = {
    {"*.mp4", "-f mp4 -movflags +faststart+write_colr -c:v libx264 -preset fast", "yuv420p", NULL, 2, 0.4},
    {"*.mov", "-f mov -movflags +write_colr -c:v prores_ks -profile:v 4444 -vendor apl0", "yuva444p10le",
     "yuva444p10le", 1},
    {"*.webm", "-f webm -c:v libvpx-vp9 -b:v 0 -row-mt 1 -cpu-used 4", "yuv420p", "yuva420p", 2, 0.6},
    {0},
};

struct movie {
    char *path;
    const movie_format *format;
    double fps;
    const image_write_options *options;

    /* From the first frame on. */
    file_draft *draft;
    GPid encoder;
    int input, messages; /* Its descriptors. */
    int width, height;
};

static const movie_format *format_of(const char *path)
{
    const movie_format *format = formats;
    while (format->pattern && !file_name_matches(format->pattern, path))
        format++;
    return format;
}

unsigned movie_abilities(const char *path)
{
    const movie_format *format = format_of(path);
    return format->pattern ? IMAGE_MOVIE | IMAGE_16_BITS | (format->see_through ? IMAGE_ALPHA : 0) : 0;
}

/* By its name in ffmpeg. NULL if H.273 has no code for the space. */
static const char *transfer_of(const color_space *space)
{
    if (space->kind == COLOR_POWER)
        return space->gamma == 1 && color_matrices_agree(color_to_rec709(&space->primaries), color_scaling(1), 1e-4)
                   ? "linear"
                   : NULL;
    return space->kind == COLOR_SRGB ? "iec61966-2-1" : space->kind == COLOR_ICC ? NULL : "unknown";
}

bool movie_check(const char *path, const color_display *display, GError **error)
{
    g_autofree char *program = g_find_program_in_path("ffmpeg");
    if (!program)
        return FAIL(error, GESSO_ERROR_FILE, "%s: a movie needs the program ffmpeg, which is not on the PATH", path);
    return transfer_of(&display->space) || FAIL(error, GESSO_ERROR_INVALID,
                                                "%s: a movie has the primaries of BT.709 and can't hold an ICC "
                                                "profile; under `outputs`, give it color.output_profile: null",
                                                path);
}

movie *movie_new(const char *path, double fps, const image_write_options *options)
{
    return g_memdup2(&(movie){g_strdup(path), format_of(path), fps, options, .input = -1, .messages = -1},
                     sizeof(movie));
}

static int padded(const movie *self, int side)
{
    return side + side % self->format->step;
}

/* The filter is told that the curve is the same on both sides, so it changes only the matrix and the range. */
static GStrv make_command(const movie *self, const layered_image *notes)
{
    const movie_format *format = self->format;
    const char *transfer = transfer_of(&self->options->display->space),
               *pixels = notes->has_alpha && format->see_through ? format->see_through : format->opaque;
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *crf =
        g_strdup_printf(" -crf %d", (int)(10.5 + format->crf_slope * (100 - self->options->quality)));
    g_autofree char *line = g_strdup_printf(
        "ffmpeg -nostdin -loglevel error -xerror -y -f rawvideo -pixel_format gbrap16 -video_size %dx%d -framerate %s "
        "-i pipe:0 "
        "-vf "
        "zscale=rangein=full:range=limited:matrixin=gbr:matrix=709:transferin=709:transfer=709:primariesin=709:"
        "primaries=709:chromal=left,"
        "format=%s,setparams=color_trc=%s -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc %s %s%s",
        padded(self, self->width), padded(self, self->height), g_ascii_dtostr(rate, sizeof rate, self->fps), pixels,
        transfer, transfer, format->arguments, format->crf_slope > 0 ? crf : "");
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    g_autoptr(GString) comment = g_string_new("comment=");
    g_autofree const char **entries = plain_metadata(notes);
    for (const char **entry = entries; *entry; entry += 2)
        if (strcmp(*entry, "frame") != 0)
            g_string_append_printf(comment, "%s: %s\n", entry[0], entry[1]);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)words);
    g_strv_builder_add_many(command, "-metadata", g_strchomp(comment->str), "file:/proc/self/fd/1", NULL);
    return g_strv_builder_end(command);
}

/* Its input is a socket, since a pipe that breaks would send this process a signal. */
static bool start(movie *self, const layered_image *notes, GError **error)
{
    int ends[2];
    if (!(self->draft = file_draft_new(self->path, error)))
        return false;
    self->messages = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (self->messages < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s: cannot start ffmpeg: %s", self->path, g_strerror(errno));
    self->input = ends[0];
    g_auto(GStrv) command = make_command(self, notes);
    bool started = g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                          process_bind_to_parent, NULL, &self->encoder, ends[1],
                                          self->draft->descriptor, self->messages, error);
    close(ends[1]);
    return started;
}

/* ffmpeg 5 may report a failed write and yet exit with 0, so any word from it is a failure. */
static bool wait_for_encoder(movie *self, bool has_all, GError **error)
{
    int status = 0;
    char said[400] = {0};
    shutdown(self->input, SHUT_WR);
    TEMP_FAILURE_RETRY(waitpid(self->encoder, &status, 0));
    self->encoder = 0;
    if (pread(self->messages, said, sizeof said - 1, 0) == 0 && status == 0 && has_all)
        return true;
    return FAIL(error, GESSO_ERROR_FILE, "%s: ffmpeg failed: %s", self->path,
                *said                 ? g_strchomp(g_strdelimit(said, "\n", ' '))
                : WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status))
                                      : "it gave no reason");
}

/* Padding repeats the last column and row. */
static bool send_plane(const movie *self, const imbuf *codes, int channel, uint16_t *plane)
{
    uint16_t *next = plane;
    for (int y = 0; y < padded(self, codes->height); y++) {
        const uint16_t *row = imbuf_row(codes, MIN(y, codes->height - 1));
        for (int x = 0; x < padded(self, codes->width); x++)
            *next++ =
                channel < codes->channels ? row[MIN(x, codes->width - 1) * codes->channels + channel] : UINT16_MAX;
    }
    for (const char *at = (char *)plane; at < (char *)next;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(self->input, at, (size_t)((char *)next - at), MSG_NOSIGNAL));
        if (count < 0)
            return false;
        at += count;
    }
    return true;
}

bool movie_add(movie *self, const imbuf *codes, const layered_image *notes, GError **error)
{
    if (!self->draft) {
        self->width = codes->width, self->height = codes->height;
        if (!start(self, notes, error))
            return false;
    }
    if (codes->width != self->width || codes->height != self->height || codes->type != IMBUF_SHORT)
        return FAIL(error, GESSO_ERROR_INVALID, "%s: a frame of %d x %d pixels can't follow one of %d x %d", self->path,
                    codes->width, codes->height, self->width, self->height);
    g_autofree uint16_t *plane = g_new(uint16_t, ((size_t)codes->width + 1) * ((size_t)codes->height + 1));
    for (int i = 0; i < 4; i++)
        if (!send_plane(self, codes, (int[]){1, 2, 0, 3}[i], plane))
            return wait_for_encoder(self, false, error);
    return true;
}

bool movie_finish(movie *self, GError **error)
{
    return wait_for_encoder(self, true, error) && file_draft_commit(self->draft, error);
}

void movie_free(movie *self)
{
    if (self->encoder) {
        kill(self->encoder, SIGKILL);
        wait_for_encoder(self, false, NULL);
    }
    if (self->input >= 0)
        close(self->input);
    if (self->messages >= 0)
        close(self->messages);
    g_clear_pointer(&self->draft, file_draft_free);
    g_free(self->path);
    g_free(self);
}
