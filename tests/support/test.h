/* Declares tests and their claims. Each test runs in an empty folder of its own, which is then removed. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <CUnit/CUnit.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define TEST(name)                                                                                                     \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void add_##name(void)                                                          \
    {                                                                                                                  \
        test_add(__FILE__, #name, name);                                                                               \
    }                                                                                                                  \
    static void name(void)

/* A claim that fails is reported with its values, and the test goes on. */
#define CHECK(claim) test_check(claim, __FILE__, __LINE__, "%s", #claim)
#define CHECK_THAT(claim, ...) test_check(claim, __FILE__, __LINE__, __VA_ARGS__)
#define CHECK_NEAR(actual, expected, within) test_near(actual, expected, within, #actual, __FILE__, __LINE__)
#define CHECK_RGB(actual, r, g, b, within) test_rgb(actual, (double[]){r, g, b}, within, #actual, __FILE__, __LINE__)
#define CHECK_HAS(text, part) test_has(text, part, __FILE__, __LINE__)

/* These two end the test. */
#define REQUIRE(claim, ...) ((claim) ? (void)0 : (test_check(false, __FILE__, __LINE__, __VA_ARGS__), test_end()))
G_GNUC_NORETURN void skip(const char *reason);

void test_add(const char *file, const char *name, void (*body)(void));
bool test_check(bool holds, const char *file, int line, const char *format, ...) G_GNUC_PRINTF(4, 5);
void test_near(double actual, double expected, double within, const char *what, const char *file, int line);
void test_rgb(const float *actual, const double *expected, double within, const char *what, const char *file, int line);
void test_has(const char *whole, const char *part, const char *file, int line);
G_GNUC_NORETURN void test_end(void);

/* All that the helpers return lasts until the test ends. These give it one more thing to free then. */
void *keep(void *memory);
void *keep_with(void *object, GDestroyNotify destroy);
char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Paths in the source tree, the build tree and the shared test data. Without that data, the test is skipped. */
const char *source_path(const char *name);
const char *build_path(const char *name);
const char *data_path(const char *name);

#endif
