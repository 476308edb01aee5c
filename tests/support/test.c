/*
 * The test program: `run [WORD]` runs the tests that have WORD in their name or their file's. `make check` runs
 * `run --suite FILE` for each file. It prints the Test Anything Protocol, in which a skipped test is not a passed one.
 */
#include "tests/support/test.h"

#include "base/file.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *file, *name;
    void (*body)(void);
} test;

typedef struct {
    void *object;
    GDestroyNotify destroy;
} kept;

static GArray *tests, *kept_objects;
static char *data_folder;
static jmp_buf way_out;
static char *skip_reason; /* Of the present test, or NULL. */
static unsigned passed, failed, skipped;

void test_add(const char *file, const char *name, void (*body)(void))
{
    if (!tests)
        tests = g_array_new(false, false, sizeof(test));
    g_array_append_vals(tests, &(test){file, name, body}, 1);
}

bool test_check(bool holds, const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return CU_assertImplementation(holds, (unsigned)line, message, file, "", CU_FALSE);
}

void test_near(double actual, double expected, double within, const char *what, const char *file, int line)
{
    test_check(fabs(actual - expected) <= within, file, line, "%s is %.9g, not %.9g within %g", what, actual, expected,
               within);
}

void test_rgb(const float *actual, const double *expected, double within, const char *what, const char *file, int line)
{
    bool holds = true;
    for (int c = 0; c < 3; c++)
        holds &= fabs(actual[c] - expected[c]) <= within;
    test_check(holds, file, line, "%s is (%g, %g, %g), not (%g, %g, %g) within %g", what, actual[0], actual[1],
               actual[2], expected[0], expected[1], expected[2], within);
}

void test_has(const char *whole, const char *part, const char *file, int line)
{
    test_check(whole && strstr(whole, part), file, line, "\"%s\" is not in \"%.2000s\"", part, whole ? whole : "");
}

void test_end(void)
{
    longjmp(way_out, 1);
}

void skip(const char *reason)
{
    skip_reason = g_strdup(reason);
    test_end();
}

void *keep_with(void *object, GDestroyNotify destroy)
{
    if (object)
        g_array_append_vals(kept_objects, &(kept){object, destroy}, 1);
    return object;
}

void *keep(void *memory)
{
    return keep_with(memory, g_free);
}

char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(result);
}

const char *source_path(const char *name)
{
    return text("%s/%s", SOURCE_FOLDER, name);
}

const char *build_path(const char *name)
{
    return text("%s/%s", BUILD_FOLDER, name);
}

const char *data_path(const char *name)
{
    if (!g_file_test(data_folder, G_FILE_TEST_IS_DIR))
        skip(text("there is no test data in %s", data_folder));
    return text("%s/%s", data_folder, name);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static const test *current_test(void)
{
    const test *each = &g_array_index(tests, test, 0);
    while (strcmp(each->name, CU_get_current_test()->pName) != 0)
        each++;
    return each;
}

static void run_body(const test *chosen)
{
    if (setjmp(way_out) == 0)
        chosen->body();
}

static void run_current_test(void)
{
    g_autofree char *folder = g_dir_make_tmp("gesso-test-XXXXXX", NULL);
    if (!folder || g_chdir(folder) != 0) {
        CU_FAIL("cannot make a folder to run in");
        return;
    }
    g_setenv("GESSO_PLUGIN_PATH", folder, true);
    kept_objects = g_array_new(false, false, sizeof(kept));
    run_body(current_test());
    for (unsigned i = kept_objects->len; i-- > 0;)
        g_array_index(kept_objects, kept, i).destroy(g_array_index(kept_objects, kept, i).object);
    g_array_unref(kept_objects);
    CHECK(g_chdir("/") == 0 && nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

static void print_failure(const CU_FailureRecord *failure)
{
    g_autoptr(GString) message = g_string_new(failure->strCondition);
    g_string_replace(message, "\n", "\n#   ", 0);
    printf("# %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, message->str);
}

static void print_result(CU_pTest done, CU_pSuite suite G_GNUC_UNUSED, CU_pFailureRecord failures)
{
    unsigned number = passed + failed + skipped + 1;
    if (failures) {
        printf("not ok %u %s\n", number, done->pName);
        failed++;
    } else if (skip_reason) {
        printf("ok %u %s # SKIP %s\n", number, done->pName, skip_reason);
        skipped++;
    } else {
        printf("ok %u %s\n", number, done->pName);
        passed++;
    }
    for (; failures && failures->pTest == done; failures = failures->pNext)
        print_failure(failures);
    g_clear_pointer(&skip_reason, g_free);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "", *data = g_getenv("GESSO_TEST_DATA");
    data_folder = g_canonicalize_filename(data ? data : SOURCE_FOLDER "/../shared/data", NULL);
    bool is_suite = argc == 3 && strcmp(word, "--suite") == 0;
    g_autofree char *only = is_suite ? file_stem(argv[2]) : NULL;
    CU_initialize_registry();
    for (unsigned i = 0; i < tests->len; i++) {
        const test *each = &g_array_index(tests, test, i);
        g_autofree char *file = file_stem(each->file);
        if (only ? strcmp(file, only) != 0 : !strstr(each->name, word) && !strstr(file, word))
            continue;
        CU_pSuite suite = CU_get_suite(file);
        CU_add_test(suite ? suite : CU_add_suite(file, NULL, NULL), each->name, run_current_test);
    }
    printf("1..%u\n", CU_get_registry()->uiNumberOfTests);
    CU_set_test_complete_handler(print_result);
    CU_run_all_tests();
    CU_cleanup_registry();
    printf("# %u passed, %u failed, %u skipped\n", passed, failed, skipped);
    return failed == 0 && passed + skipped > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
