#include "imbuf/movie.h"

#include "base/process.h"
#include "base/threads.h"
#include "imbuf/codecs.h"
#include "imbuf/timecode.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* ffmpeg takes the metadata before the frames. So it gets this, which is overwritten once their hash is known. */
static const char hash_placeholder[DIGEST_LENGTH + 1] = "the-hash-of-its-frames-goes-here";

/* More than these make the encoders no faster. */
enum { MAX_ENCODER_THREADS = 16 };

/* A time code has two digits for the frame. */
enum { MOST_TIMECODE_FPS = 100 };

typedef struct {
    const char *pattern, *arguments;
    const char *opaque, *with_alpha; /* ffmpeg's pixel formats. The second is NULL if the format has no alpha. */
    int step;                        /* Width and height are multiples of this. */
    double crf_slope;                /* How much the CRF rises for each point of quality below 100. */
    const char *sound_codec;
    bool has_timecode;
} movie_format;

static const movie_format formats[] = {
    {"*.mp4", "-f mp4 -movflags +faststart+write_colr -c:v libx264 -preset fast", "yuv420p", NULL, 2, 0.4, "aac"},
    {"*.mov", "-f mov -movflags +write_colr -c:v prores_ks -profile:v 4444 -vendor apl0", "yuva444p10le",
     "yuva444p10le", 1, 0, "pcm_s24le", true},
    {"*.webm", "-f webm -c:v libvpx-vp9 -b:v 0 -row-mt 1 -cpu-used 4", "yuv420p", "yuva420p", 2, 0.6, "libopus"},
    {0},
};

struct movie {
    char *path;
    const movie_format *format;
    double fps;
    int32_t first_frame;
    const image_write_options *options;

    /* From the first frame on. */
    file_draft *draft;
    GPid encoder;
    int input, messages; /* The encoder's standard input and standard error. */
    int width, height;
    size_t frame_count;
    digest source_hash;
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
    return format->pattern ? IMAGE_MOVIE | IMAGE_16_BITS | (format->with_alpha ? IMAGE_ALPHA : 0) : 0;
}

bool movie_check(const char *path, const color_display *display, GError **error)
{
    g_autofree char *program = g_find_program_in_path("ffmpeg");
    if (!program)
        return FAIL(error, GESSO_ERROR_FILE, "%s: a movie needs the program ffmpeg, which is not on the PATH", path);
    video_tags tags = color_display_video_tags(display);
    if (tags.primaries && tags.transfer)
        return true;
    return FAIL(
        error, GESSO_ERROR_INVALID,
        "%s: a movie can't hold an ICC profile, and has no tag for the %s of this output. Under `outputs`, give "
        "it color.output_profile: null, or another view",
        path, tags.primaries ? "curve" : "primaries");
}

movie *movie_new(const char *path, double fps, int32_t first_frame, const image_write_options *options)
{
    return g_memdup2(&(movie){g_strdup(path), format_of(path), fps, first_frame, options, .input = -1, .messages = -1},
                     sizeof(movie));
}

static int padded(const movie *self, int side)
{
    return side + side % self->format->step;
}

static void add_words(GStrvBuilder *command, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    g_strv_builder_addv(command, (const char **)words);
}

/* The sound is cut or padded with silence to the frames. Playlists, which name further files, are not accepted. */
static void add_sound(const movie *self, GStrvBuilder *command)
{
    g_autofree char *url = g_strconcat("file:", self->options->sound, NULL);
    add_words(command, "-format_whitelist wav,w64,aiff,flac,mp3,ogg,aac,mov,matroska -i");
    g_strv_builder_add(command, url);
    add_words(command,
              "-map 0:v -map 1:a:0 -map_metadata -1 -af apad -shortest -fflags +shortest -max_interleave_delta 0 -c:a");
    g_strv_builder_add(command, self->format->sound_codec);
}

/* The filter is told that the curve is the same on both sides, so it changes only the matrix and the range. */
static GStrv make_command(const movie *self, const layered_image *notes)
{
    const movie_format *format = self->format;
    video_tags tags = color_display_video_tags(self->options->display);
    const char *matrix = strcmp(tags.primaries, "bt2020") == 0 ? "bt2020nc" : "bt709";
    unsigned threads = MIN(threads_count(), MAX_ENCODER_THREADS);
    const char *pixels = notes->has_alpha && format->with_alpha ? format->with_alpha : format->opaque;
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *crf =
        g_strdup_printf(" -crf %d", (int)(10.5 + format->crf_slope * (100 - self->options->quality)));
    g_autofree char *input = g_strdup_printf(
        "ffmpeg -nostdin -loglevel error -xerror -y -f rawvideo -pixel_format gbrap16 -video_size %dx%d -framerate %s "
        "-i pipe:0",
        padded(self, self->width), padded(self, self->height), g_ascii_dtostr(rate, sizeof rate, self->fps));
    g_autofree char *output = g_strdup_printf(
        "-filter_threads %u -threads %u -vf "
        "zscale=rangein=full:range=limited:matrixin=gbr:matrix=%s:transferin=709:transfer=709:primariesin=709:"
        "primaries=709:chromal=left,format=%s,setparams=color_primaries=%s:color_trc=%s "
        "-color_range tv -colorspace %s -color_primaries %s -color_trc %s %s%s",
        threads, threads, matrix, pixels, tags.primaries,
        strcmp(tags.transfer, "gamma22") == 0 ? "bt470m" : tags.transfer, matrix, tags.primaries, tags.transfer,
        format->arguments, format->crf_slope > 0 ? crf : "");
    g_autoptr(GString) comment = g_string_new("comment=");
    g_autofree const char **entries = plain_metadata(notes);
    for (const char **entry = entries; *entry; entry += 2)
        if (strcmp(*entry, "frame") != 0 && strcmp(*entry, IMAGE_SOURCE_HASH) != 0)
            g_string_append_printf(comment, "%s: %s\n", entry[0], entry[1]);
    g_string_append_printf(comment, IMAGE_SOURCE_HASH ": %s", hash_placeholder);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add_words(command, input);
    if (self->options->sound)
        add_sound(self, command);
    add_words(command, output);
    g_autofree char *timecode = timecode_of(self->first_frame, self->fps);
    if (format->has_timecode && self->fps >= 1 && self->fps <= MOST_TIMECODE_FPS)
        g_strv_builder_add_many(command, "-timecode", timecode, NULL);
    g_strv_builder_add_many(command, "-metadata", comment->str, "file:/proc/self/fd/1", NULL);
    return g_strv_builder_end(command);
}

/* Starts ffmpeg. Its input is a socket, because a broken pipe would send this process SIGPIPE. */
static bool start(movie *self, const layered_image *notes, GError **error)
{
    int ends[2];
    self->draft = file_draft_new(self->path, error);
    if (!self->draft)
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
    char messages[400] = {0};
    shutdown(self->input, SHUT_WR);
    TEMP_FAILURE_RETRY(waitpid(self->encoder, &status, 0));
    self->encoder = 0;
    if (pread(self->messages, messages, sizeof messages - 1, 0) == 0 && status == 0 && has_all)
        return true;
    return FAIL(error, GESSO_ERROR_FILE, "%s: ffmpeg failed: %s", self->path,
                *messages             ? g_strchomp(g_strdelimit(messages, "\n", ' '))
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
        self->width = codes->width;
        self->height = codes->height;
        if (!start(self, notes, error))
            return false;
    }
    if (codes->width != self->width || codes->height != self->height || codes->type != IMBUF_SHORT)
        return FAIL(error, GESSO_ERROR_INVALID, "%s: a frame of %d x %d pixels can't follow one of %d x %d", self->path,
                    codes->width, codes->height, self->width, self->height);
    g_autofree uint16_t *plane = g_new(uint16_t, ((size_t)codes->width + 1) * ((size_t)codes->height + 1));
    static const int gbra_order[] = {1, 2, 0, 3};
    for (int i = 0; i < 4; i++)
        if (!send_plane(self, codes, gbra_order[i], plane))
            return wait_for_encoder(self, false, error);
    self->frame_count++;
    self->source_hash = movie_fold_hash(self->source_hash, layered_text(notes, IMAGE_SOURCE_HASH));
    return true;
}

digest movie_fold_hash(digest so_far, const char *frame_hash)
{
    return digest_printf("%s %s", so_far.text, frame_hash ? frame_hash : "");
}

/* Has ffmpeg list the packets of the video, without decoding them. A file that is damaged or cut short has none. */
static size_t count_frames(int descriptor)
{
    g_autofree char *line = g_strdup_printf(
        "ffmpeg -nostdin -loglevel error -xerror -format_whitelist mov,matroska -i file:/proc/%d/fd/%d -map 0:v:0 "
        "-c copy -f framecrc pipe:1",
        getpid(), descriptor);
    g_auto(GStrv) command = g_strsplit(line, " ", 0);
    g_autofree char *listing = NULL, *complaints = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, process_bind_to_parent, NULL, &listing, &complaints,
                      &status, NULL) ||
        status != 0 || *complaints)
        return 0;
    size_t count = 0;
    for (const char *at = listing; (at = strstr(at, "\n0,")); at++)
        count++;
    return count;
}

/* The offset of this hash in a file, or -1. */
static off_t find_hash(int descriptor, const char *hash)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    const char *found = bytes ? memmem(bytes, g_mapped_file_get_length(file), hash, DIGEST_LENGTH) : NULL;
    return found ? found - bytes : -1;
}

bool movie_finish(movie *self, GPtrArray *drafts, GError **error)
{
    if (!wait_for_encoder(self, true, error))
        return false;
    int descriptor = self->draft->descriptor;
    size_t count = count_frames(descriptor);
    if (count != self->frame_count)
        return FAIL(error, GESSO_ERROR_FILE, "%s: ffmpeg failed: it wrote %zu of %zu frames", self->path, count,
                    self->frame_count);
    off_t place = find_hash(descriptor, hash_placeholder);
    if (place >= 0 && pwrite(descriptor, self->source_hash.text, DIGEST_LENGTH, place) != DIGEST_LENGTH)
        return FAIL(error, GESSO_ERROR_FILE, "%s: cannot write it: %s", self->path, g_strerror(errno));
    g_ptr_array_add(drafts, g_steal_pointer(&self->draft));
    return true;
}

bool movie_is_current(const char *path, const char *source_hash, size_t frame_count)
{
    int descriptor = file_check(path, UINT64_MAX, NULL) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    bool is_current = find_hash(descriptor, source_hash) >= 0 && count_frames(descriptor) == frame_count;
    close(descriptor);
    return is_current;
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
