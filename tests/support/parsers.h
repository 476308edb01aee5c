/* Each parser that Gesso has of its own, for the fuzzer and for the test that replays what it found. */
#ifndef TESTS_PARSERS_H
#define TESTS_PARSERS_H

#include "base/error.h"

/* "gltf", "profile", "graphs", "manifests" or "frames". It writes a file into the current folder. */
bool parsers_try(const char *parser, const void *data, size_t size, GError **error);

#endif
