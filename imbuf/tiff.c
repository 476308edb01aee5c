#include "imbuf/tiff.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

G_GNUC_PRINTF(4, 0)
static int keep_first(TIFF *tiff G_GNUC_UNUSED, void *first_error, const char *module G_GNUC_UNUSED, const char *format,
                      va_list arguments)
{
    if (!*(char *)first_error)
        g_vsnprintf(first_error, sizeof((tiff_file *)NULL)->first_error, format, arguments);
    return true;
}

/* libtiff goes on without a tag that lies past the file's end, and that may be the one which says what
 * the colours are. */
G_GNUC_PRINTF(4, 0)
static int note_warning(TIFF *tiff G_GNUC_UNUSED, void *self, const char *module G_GNUC_UNUSED, const char *format,
                        va_list arguments G_GNUC_UNUSED)
{
    ((tiff_file *)self)->lost_tag |= g_str_has_prefix(format, "IO error");
    return true;
}

bool tiff_open(tiff_file *self, const uint8_t *data, size_t size, const char *mode)
{
    *self = (tiff_file){.descriptor = memfd_create("tiff", MFD_CLOEXEC)};
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = pwrite(self->descriptor, data + done, size - done, (off_t)done);
    if (self->descriptor < 0 || written < 0) {
        g_strlcpy(self->first_error, g_strerror(errno), sizeof self->first_error);
        return false;
    }
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_first, self->first_error);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, self);
    self->tiff = TIFFFdOpenExt(self->descriptor, "the file", mode, options);
    TIFFOpenOptionsFree(options);
    return self->tiff && !self->lost_tag;
}

void tiff_close(tiff_file *self)
{
    if (self->tiff)
        TIFFClose(self->tiff);
    else if (self->descriptor >= 0)
        close(self->descriptor);
}
