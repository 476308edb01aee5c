#include "tests/support/kit.h"

#define STRICT "-O1 -g -Wall -Wextra -Wno-missing-field-initializers -Werror"

void use_source_headers(void)
{
    write_text("pc/gesso.pc", text("Name: Gesso\nDescription: Built\nVersion: 0\nCflags: " STRICT " -I'%s'\n",
                                   source_path("include")));
    g_setenv("PKG_CONFIG_PATH", keep(g_canonicalize_filename("pc", NULL)), true);
}

void build_example(const char *name)
{
    RUN("cp '%s'/%s/* . && chmod u+w * && cc -std=c11 " STRICT " -shared -fPIC -I'%s' %s.c -o %s.so -lm",
        source_path("examples"), name, source_path("include"), name, name);
}

void start_engine(const char *name)
{
    use_source_headers();
    RUN("gesso plugin new %s && mv %s/* . && rmdir %s", name, name, name);
}

void replace_in(const char *path, const char *old, const char *with)
{
    g_autoptr(GString) contents = g_string_new(read_file(path, NULL));
    REQUIRE(g_string_replace(contents, old, with, 1), "%s lacks %s", path, old);
    write_text(path, contents->str);
}

void need_python(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip("Python can't load a library with sanitizers");
#endif
    if (!exists(build_path("python/.libs/python.so")))
        skip("it was configured without Python");
}
