/* python.so: the plugin for every engine that is written in Python. It uses the process's interpreter,
 * or starts one. */
#include <Python.h>

#include <dlfcn.h>
#include <gesso/engine.h>
#include <glib.h>

static const char *failure;

/* Without a path, Python would take its library from whichever python3 comes first in PATH. */
static void start_interpreter(void)
{
    if (Py_IsInitialized())
        return;

    /* Extension modules don't link libpython, and expect its symbols to be everybody's. */
    Dl_info python;
    dladdr(Py_None, &python);
    dlopen(python.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);

    PyPreConfig early;
    PyPreConfig_InitPythonConfig(&early);
    early.configure_locale = 0;
    early.utf8_mode = 1;
    Py_PreInitialize(&early);

    const char *environment = g_getenv("VIRTUAL_ENV");
    g_autofree char *program = g_build_filename(environment ? environment : PYTHON_PREFIX, "bin", "python3", NULL);
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = config.buffered_stdio = config.write_bytecode = 0;
    PyConfig_SetBytesString(&config, &config.program_name, program);
    PyStatus status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status))
        failure = status.err_msg;
    else
        PyEval_SaveThread();
}

/* The copy of the package that is installed with this file comes last, after any that pip has installed. */
static PyObject *import_bridge(void)
{
    Dl_info self;
    dladdr(&failure, &self);
    g_autofree char *beside = g_path_get_dirname(self.dli_fname),
                    *folder = g_canonicalize_filename("../python", beside);
    PyObject *entry = PyUnicode_DecodeFSDefault(folder), *path = PySys_GetObject("path");
    if (PySequence_Contains(path, entry) == 0)
        PyList_Append(path, entry);
    Py_DecRef(entry);
    return PyImport_ImportModule("gesso.engine._bridge");
}

static void refuse_with_exception(const gesso_manifest *manifest)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *text = PyUnicode_FromFormat("Python can't import gesso, which needs cffi and numpy: %S", value);
    manifest->refuse(manifest, PyUnicode_AsUTF8(text));
    Py_DecRef(text);
    Py_DecRef(type);
    Py_DecRef(value);
    Py_DecRef(traceback);
}

const gesso_engine *gesso_engine_entry(const gesso_host *host G_GNUC_UNUSED, const gesso_manifest *manifest)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_interpreter);
    if (failure) {
        g_autofree char *reason = g_strconcat("Python does not start: ", failure, NULL);
        manifest->refuse(manifest, reason);
        return NULL;
    }
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *bridge = import_bridge();
    PyObject *address = bridge ? PyObject_CallMethod(bridge, "load", "N", PyLong_FromVoidPtr((void *)manifest)) : NULL;
    const gesso_engine *engine = address ? PyLong_AsVoidPtr(address) : NULL;
    if (!address)
        refuse_with_exception(manifest);
    Py_DecRef(address);
    Py_DecRef(bridge);
    PyGILState_Release(lock);
    return engine;
}
