#include "base/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

static _Atomic pid_t owner_of_threads;

void process_bind_to_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool process_lost_threads(void)
{
    return owner_of_threads && owner_of_threads != getpid();
}

void process_claim_threads(void)
{
    if (!owner_of_threads)
        owner_of_threads = getpid();
}

bool process_check_threads(GError **error)
{
    if (!process_lost_threads())
        return true;
    return FAIL(error, GESSO_ERROR_USAGE,
                "this process was forked from one that had loaded a scene or an EXR, and the threads that did so don't "
                "survive a fork. Fork sooner, or start processes afresh: in Python, with "
                "multiprocessing.get_context(\"spawn\")");
}
