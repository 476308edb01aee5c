/* Builds a GLSL file into a binary, with nothing but the compiler. */
#ifndef GESSO_EMBED_H
#define GESSO_EMBED_H

/*
 * At file scope: defines `name`, a gesso_source that holds the file at `path`, which is searched for in the current
 * folder and along the -I options. Tell your build tool that the object file depends on it.
 */
#define GESSO_EMBED(name, path)                                                                                        \
    __asm__(".pushsection .rodata\n" #name "_text: .incbin \"" path "\"\n.byte 0\n.popsection");                       \
    extern const char name##_text[] __attribute__((visibility("hidden")));                                             \
    static const gesso_source name = {path, name##_text}

/* GLSL without a version line or declarations, and the file name by which errors refer to it. Like a handle, it never
 * grows. A viewport reads the file in place of the text, if it finds it beside the manifest. */
typedef struct gesso_source {
    const char *file;
    const char *text;
} gesso_source;

#define GESSO_SOURCES(...) ((const gesso_source *const[]){__VA_ARGS__, 0})

#endif
