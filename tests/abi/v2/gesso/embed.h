/* Builds a GLSL file into a binary, with nothing but the compiler. */
#ifndef GESSO_EMBED_H
#define GESSO_EMBED_H

/*
 * At file or namespace scope: defines `name`, a gesso_source that holds the file at `path`, which is searched for in
 * the current folder and along the -I options. Tell your build tool that the object file depends on it.
 *
 * The text and its only use lie in one function, which runs when the library is loaded, so that link-time optimisation
 * can't part them.
 */
#define GESSO_EMBED(name, path) GESSO_EMBED_AT(name, path, __LINE__)
#define GESSO_EMBED_AT(name, path, line) GESSO_EMBED_AS(name, path, GESSO_EMBED_LABEL(name, line))
#define GESSO_EMBED_LABEL(name, line) gesso_embedded_##name##_##line
#define GESSO_QUOTE(word) #word
#define GESSO_EMBED_AS(name, path, label)                                                                              \
    GESSO_EMBED_LINKAGE const char label[] __attribute__((visibility("hidden")));                                      \
    static gesso_source name = {path, 0};                                                                              \
    __attribute__((constructor(101), noinline)) static void name##_embed(void)                                         \
    {                                                                                                                  \
        __asm__(".pushsection .rodata\n" GESSO_QUOTE(label) ": .incbin \"" path "\"\n.byte 0\n.popsection");           \
        (name).text = label;                                                                                           \
    }                                                                                                                  \
    struct name##_embedded

#ifdef __cplusplus
#define GESSO_EMBED_LINKAGE extern "C"
#else
#define GESSO_EMBED_LINKAGE extern
#endif

/* GLSL without a version line or declarations, and the file name by which errors refer to it. Like a handle, it never
 * grows. A viewport reads the file in place of the text, if it finds it beside the manifest. */
typedef struct gesso_source {
    const char *file;
    const char *text;
} gesso_source;

/* A list of the addresses of sources, which lasts as long as they do. */
#ifdef __cplusplus
template <const gesso_source *...each> const gesso_source *const gesso_sources[] = {each..., nullptr};
#define GESSO_SOURCES(...) (gesso_sources<__VA_ARGS__>)
#else
#define GESSO_SOURCES(...) ((const gesso_source *const[]){__VA_ARGS__, 0})
#endif

#endif
