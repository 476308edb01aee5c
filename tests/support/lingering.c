/* Preloaded, this makes each thread that has used EGL slow to end, and says at exit how many are still ending. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MICROSECONDS = 300000 };

static void (*free_egl_state)(void *);
static atomic_int ending;

static void linger(void *state)
{
    ending++;
    usleep(MICROSECONDS);
    free_egl_state(state);
    ending--;
}

__attribute__((visibility("default"))) int pthread_key_create(pthread_key_t *key, void (*destr_function)(void *))
{
    int (*create)(pthread_key_t *, void (*)(void *)) = dlsym(RTLD_NEXT, "pthread_key_create");
    Dl_info owner;
    if (!dladdr(destr_function, &owner) || !strstr(owner.dli_fname, "libEGL.so"))
        return create(key, destr_function);
    free_egl_state = destr_function;
    return create(key, linger);
}

__attribute__((destructor)) static void report(void)
{
    if (!free_egl_state)
        return;
    usleep(MICROSECONDS / 10);
    printf("threads still ending: %d\n", (int)ending);
}
