/* `gesso plugin new`: writes the template of an engine, which is embedded in the program, with its name filled in. */
#include "cli/kit/kit.h"

#include <errno.h>
#include <gesso/embed.h>
#include <glib/gstdio.h>
#include <stdlib.h>

GESSO_EMBED(engine_c, "cli/kit/template/engine.c");
GESSO_EMBED(engine_cc, "cli/kit/template/engine.cc");
GESSO_EMBED(engine_rs, "cli/kit/template/engine.rs");
GESSO_EMBED(engine_py, "cli/kit/template/engine.py");
GESSO_EMBED(library_yaml, "cli/kit/template/library.yaml");
GESSO_EMBED(python_yaml, "cli/kit/template/python.yaml");
GESSO_EMBED(c_mk, "cli/kit/template/c.mk");
GESSO_EMBED(cpp_mk, "cli/kit/template/cpp.mk");
GESSO_EMBED(rust_mk, "cli/kit/template/rust.mk");
GESSO_EMBED(check_mk, "cli/kit/template/check.mk");
GESSO_EMBED(surface_glsl, "cli/kit/template/surface.glsl");
GESSO_EMBED(sample_gltf, "cli/kit/template/sample.gltf");

typedef struct {
    const char *file;
    const gesso_source *code, *manifest, *build_rules;
} language;

static const language in_c = {"@NAME@.c", &engine_c, &library_yaml, &c_mk},
                      in_cpp = {"@NAME@.cc", &engine_cc, &library_yaml, &cpp_mk},
                      in_rust = {"@NAME@.rs", &engine_rs, &library_yaml, &rust_mk},
                      in_python = {"@NAME@.py", &engine_py, &python_yaml};

const char *kit_sample(void)
{
    return sample_gltf.text;
}

static char *with_name(const char *text, const char *name)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, "@NAME@", name, 0);
    return g_string_free(copy, false);
}

/* If writing fails, the files that were written are removed. */
static bool write_files(const char *folder, const char *name, const language *chosen, GError **error)
{
    g_autofree char *makefile = g_strconcat(chosen->build_rules ? chosen->build_rules->text : "", check_mk.text, NULL);
    const gesso_source files[] = {{chosen->file, chosen->code->text},
                                  {"@NAME@.yaml", chosen->manifest->text},
                                  {"surface.glsl", surface_glsl.text},
                                  {"sample.gltf", sample_gltf.text},
                                  {"Makefile", makefile}};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    bool ok = true;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *file = with_name(files[i].file, name);
        g_autofree char *text = with_name(files[i].text, name);
        g_ptr_array_add(paths, g_build_filename(folder, file, NULL));
        ok = g_file_set_contents(paths->pdata[i], text, -1, error);
    }
    for (unsigned i = 0; !ok && i < paths->len; i++)
        g_remove(paths->pdata[i]);
    return ok;
}

int kit_new(const char *folder, const invocation *call)
{
    if (call->cpp + call->rust + call->python > 1)
        return terminal_usage("give only one of --cpp, --rust and --python");
    const language *chosen = call->cpp ? &in_cpp : call->rust ? &in_rust : call->python ? &in_python : &in_c;
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    g_autofree char *name = g_path_get_basename(whole);
    g_autofree char *quoted = g_shell_quote(whole);
    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*\\z", name, G_REGEX_RAW, 0))
        return terminal_usage("'%s' can't name an engine: start with a letter, and use ASCII letters, digits, _ and -",
                              name);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return terminal_error("%s: %s", folder, g_strerror(errno));
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &error);
    if (listing && g_dir_read_name(listing))
        return terminal_error("%s is not empty", folder);
    if (!listing || !write_files(folder, name, chosen, &error))
        return terminal_error("%s", error->message);
    terminal_print("Wrote the engine '%s'. Next:\n  cd %s\n  make check preview\n  GESSO_PLUGIN_PATH=. gesso view "
                   "sample.gltf -e %s\n",
                   name, quoted, name);
    return EXIT_SUCCESS;
}
