ACLOCAL_AMFLAGS = -I build-aux/m4

# The library finds engines and profiles in this folder beside itself.
home_name = gesso-1
homedir = $(libdir)/$(home_name)
plugindir = $(homedir)/plugins.d
profiledir = $(homedir)/profiles

PUBLIC_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(DEPS_CFLAGS) -D_GNU_SOURCE -DGESSO_HOME_NAME='"$(home_name)"'
AM_CFLAGS = -std=c11 -fvisibility=hidden -fno-math-errno -fno-trapping-math $(CONTRACTION) $(VECTORIZE) $(COPYING) \
	$(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=c++17 -fvisibility=hidden $(WARNINGS)
MODULE_LDFLAGS = -module -avoid-version -shared -Wl,--no-undefined

pkginclude_HEADERS = \
	include/gesso/base.h include/gesso/builder.h include/gesso/drw.h include/gesso/embed.h include/gesso/engine.h include/gesso/film.h \
	include/gesso/fragments.h include/gesso/gesso.h include/gesso/scene.h include/gesso/tools.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gesso.pc

# The library. Tests link its objects directly, to reach what it doesn't export.

noinst_LTLIBRARIES = libcore.la
libcore_la_LIBADD = $(DEPS_LIBS) -lm
libcore_la_SOURCES =
lib_LTLIBRARIES = libgesso.la
libgesso_la_SOURCES =
nodist_EXTRA_libgesso_la_SOURCES = link-as-c++.cc
libgesso_la_LIBADD = libcore.la
libgesso_la_DEPENDENCIES = libcore.la libgesso.map
libgesso_la_LDFLAGS = -version-info 1:0:0 -no-undefined -Wl,--version-script=$(srcdir)/libgesso.map

# Each folder adds its own sources and targets.

plugin_LTLIBRARIES =
EXTRA_DIST = \
	libgesso.map scripts/build scripts/check-abi scripts/fetch scripts/fuzz scripts/install-deps scripts/man-page \
	scripts/one-node-slurm scripts/update-docs

include base/part.am
include cli/part.am
include colormgmt/part.am
include docs/part.am
include drw/part.am
include engines/clay/part.am
include engines/common/part.am
include engines/eevee/part.am
include engines/splats/part.am
include engines/tracer/part.am
include engines/workbench/part.am
include examples/part.am
include framework/api/part.am
include framework/builder/part.am
include framework/comp/part.am
include framework/engine/part.am
include framework/job/part.am
include framework/material/part.am
include framework/overlay/part.am
include framework/plugin/part.am
include framework/prepare/part.am
include framework/profile/part.am
include framework/render/part.am
include framework/usd/part.am
include framework/viewport/part.am
include imbuf/part.am
include python/part.am
include scene/part.am
include scene/importer/part.am
include tests/part.am
include usd/part.am

dist_plugin_DATA = \
	plugins.d/clay.yaml plugins.d/eevee.yaml plugins.d/splats.yaml plugins.d/tracer.yaml plugins.d/workbench.yaml
dist_profile_DATA = \
	config/default.yaml config/final.yaml config/playblast.yaml config/preview.yaml config/product.yaml config/turntable.yaml

# The build tree gets the same folder beside its library, made of links.
all-local: $(plugin_LTLIBRARIES) libgesso.la
	$(AM_V_at)cd .libs && rm -rf $(home_name) && $(MKDIR_P) $(home_name)/plugins.d && cd $(home_name) && \
	$(LN_S) '$(abs_srcdir)/config' profiles && $(LN_S) '$(abs_srcdir)/python' $(home_PROGRAMS:%=../../%) . && \
	$(LN_S) '$(abs_srcdir)/usd/reader/resolver.json' . && $(MKDIR_P) hydra && \
	cp '$(abs_srcdir)/usd/delegate/plugInfo.json' hydra && $(LN_S) ../../../usd/delegate/.libs/hdGesso.so hydra && \
	for file in $(home_LTLIBRARIES:.la=.so); do $(LN_S) ../../$${file%/*}/.libs/$${file##*/} .; done && \
	for file in $(oidn_libraries); do $(LN_S) $$file .; done && \
	for file in $(dist_plugin_DATA); do $(LN_S) '$(abs_srcdir)'/$$file plugins.d; done && \
	for file in $(plugin_LTLIBRARIES:.la=.so); do $(LN_S) ../../../$${file%/*}/.libs/$${file##*/} plugins.d; done

# `make tidy` runs clang-tidy on every source file.
unbuilt_sources = $(filter %.c %.cc,$(examples) $(kit_template)) tests/abi/v1/cast.c tests/abi/v1/drawn.c tests/abi/v1/program.c \
	tests/abi/v2/layered.c tests/abi/v2/program.c
tidy: $(SOURCES:=.tidy) $(unbuilt_sources:=.tidy)
%.tidy:
	@file=$@; case $$file in *.h.tidy | link-as-*) exit;; *.c.tidy) standard=c11;; *) standard=c++17;; esac; \
	clang-tidy --quiet $(srcdir)/$* -- -std=$$standard -fno-caret-diagnostics $(DEFS) $(AM_CPPFLAGS) $(TEST_CPPFLAGS) \
		$(IMGUI_CFLAGS) $(PYTHON_CFLAGS) $(OIDN_CFLAGS) $(if $(filter usd/%,$*),$(USD_CPPFLAGS))
.PHONY: tidy

nobase_dist_doc_DATA = CHANGELOG.md LICENSE README.md $(manual) $(examples)
