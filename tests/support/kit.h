/* Builds engines as their authors do. */
#ifndef TESTS_KIT_H
#define TESTS_KIT_H

#include "tests/support/view.h"

/* Lets `pkg-config gesso` find the source tree's headers. */
void use_source_headers(void);

/* Copies a folder of examples/ into the test's, and builds its engine there. */
void build_example(const char *name);

/* Runs `gesso plugin new`, and puts the files in the test's folder, which is on the plugins' path. */
void start_engine(const char *name);

void replace_in(const char *path, const char *old, const char *with);

/* Skips the test if this build can't run Python. */
void need_python(void);

#endif
