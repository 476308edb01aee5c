#include "imbuf/tiff.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

G_GNUC_PRINTF(4, 0)
static int keep_first(TIFF *tiff G_GNUC_UNUSED, void *complaint, const char *module G_GNUC_UNUSED, const char *format,
                      va_list arguments)
{
    if (complaint && !*(char *)complaint)
        g_vsnprintf(complaint, sizeof((tiff_file *)NULL)->complaint, format, arguments);
    return true;
}

bool tiff_open(tiff_file *self, const uint8_t *data, size_t size, const char *mode)
{
    *self = (tiff_file){.descriptor = memfd_create("tiff", MFD_CLOEXEC)};
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = pwrite(self->descriptor, data + done, size - done, (off_t)done);
    if (self->descriptor < 0 || written < 0) {
        g_strlcpy(self->complaint, g_strerror(errno), sizeof self->complaint);
        return false;
    }
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_first, self->complaint);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_first, NULL);
    self->tiff = TIFFFdOpenExt(self->descriptor, "the file", mode, options);
    TIFFOpenOptionsFree(options);
    return self->tiff != NULL;
}

void tiff_close(tiff_file *self)
{
    if (self->tiff)
        TIFFClose(self->tiff);
    else if (self->descriptor >= 0)
        close(self->descriptor);
}
