#include "imbuf/module/denoiser.h"

#include <OpenImageDenoise/oidn.h>
#include <gesso/base.h>
#include <stdio.h>

static bool is_still_wanted(void *user, double progress)
{
    (void)progress;
    const denoiser_task *task = user;
    return !task->cancelled || !*task->cancelled;
}

static void set_image(OIDNFilter filter, const denoiser_task *task, const char *name, float *pixels)
{
    oidnSetSharedFilterImage(filter, name, pixels, OIDN_FORMAT_FLOAT3, task->width, task->height, 0, 0, 0);
}

/* Any error stays with the device. */
static void filter_on(OIDNDevice device, const denoiser_task *task)
{
    OIDNFilter filter = oidnNewFilter(device, "RT"); /* The network that was trained on ray-traced pictures. */
    if (!filter)
        return;
    set_image(filter, task, "color", task->color);
    set_image(filter, task, "output", task->color);
    if (task->albedo)
        set_image(filter, task, "albedo", task->albedo);
    if (task->albedo && task->normal)
        set_image(filter, task, "normal", task->normal);
    oidnSetFilterBool(filter, "hdr",
                      true); /* For an alpha too: the other network makes a noisy one a tenth too high. */
    oidnSetFilterProgressMonitorFunction(filter, is_still_wanted, (void *)task);
    oidnCommitFilter(filter);
    oidnExecuteFilter(filter);
    oidnReleaseFilter(filter);
}

/* It always runs on the CPU, so that a frame doesn't depend on a machine's graphics card. */
static bool run(const denoiser_task *task, char *message, size_t message_size)
{
    OIDNDevice device = oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    if (device) {
        oidnSetDeviceInt(device, "numThreads", (int)task->threads);
        oidnSetDeviceBool(device, "setAffinity", false);
        oidnCommitDevice(device);
        filter_on(device, task);
    }
    const char *reason = NULL;
    OIDNError error = oidnGetDeviceError(device, &reason);
    bool fine = device && (error == OIDN_ERROR_NONE || error == OIDN_ERROR_CANCELLED);
    if (!fine)
        snprintf(message, message_size, "%s", reason ? reason : "it gave no reason");
    if (device)
        oidnReleaseDevice(device);
    return fine;
}

GESSO_EXPORT const denoiser_module imbuf_denoiser = {run};
