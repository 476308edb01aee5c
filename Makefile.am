ACLOCAL_AMFLAGS = -I build-aux/m4

# The library finds engines and profiles in this folder beside itself.
home_name = gesso-1
homedir = $(libdir)/$(home_name)
plugindir = $(homedir)/plugins.d
profiledir = $(homedir)/profiles

PUBLIC_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(DEPS_CFLAGS) -D_GNU_SOURCE -DGESSO_HOME_NAME='"$(home_name)"'
AM_CFLAGS = -std=c11 -fvisibility=hidden -fno-math-errno -fno-trapping-math $(VECTORIZE) $(COPYING) \
	$(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=c++17 -fvisibility=hidden $(WARNINGS)
MODULE_LDFLAGS = -module -avoid-version -shared -Wl,--no-undefined

pkginclude_HEADERS = \
	include/gesso/base.h include/gesso/drw.h include/gesso/embed.h include/gesso/engine.h include/gesso/film.h \
	include/gesso/gesso.h include/gesso/scene.h include/gesso/tools.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gesso.pc

# The library. Tests link its objects directly, to reach what it doesn't export.

noinst_LTLIBRARIES = libcore.la
libcore_la_LIBADD = $(DEPS_LIBS) -lm
libcore_la_SOURCES = \
	base/affine.h base/cache.c base/cache.h base/digest.c base/digest.h base/error.h base/file.c base/file.h \
	base/halves.c base/halves.h base/lanes.h base/parallel.c base/parallel.h base/process.c base/process.h \
	base/quad.h base/rect.h base/threads.c base/threads.h \
	colormgmt/interop.c colormgmt/interop.h colormgmt/video.c colormgmt/video.h \
	colormgmt/chain.c colormgmt/chain.h colormgmt/chain_apply.c colormgmt/display.c colormgmt/display.h \
	colormgmt/gamut.c colormgmt/gamut.h colormgmt/icc.c colormgmt/icc.h colormgmt/ocio.cc colormgmt/ocio.h \
	colormgmt/proof.c colormgmt/proof.h colormgmt/space.h colormgmt/srgb.c colormgmt/srgb.h colormgmt/working.c \
	colormgmt/working.h \
	drw/backend.c drw/backend.h drw/background.c drw/background.h drw/call.c drw/call.h \
	drw/canvas.c drw/canvas.h drw/cull.c drw/cull.h \
	drw/devices.c drw/devices.h drw/display.c drw/display.h drw/glsl.c drw/glsl.h drw/image.c drw/image.h \
	drw/material.c drw/material.h drw/mattes.c drw/mattes.h drw/mesh.c drw/mesh.h drw/morton.c drw/morton.h \
	drw/objects.c drw/objects.h drw/points.c drw/points.h drw/raster.c drw/raster.h drw/rounds.c drw/rounds.h \
	drw/sampling.c drw/sampling.h \
	drw/shader.c drw/shader.h drw/shadows.c drw/shadows.h drw/tally.c drw/tally.h drw/tangents.c drw/tangents.h \
	drw/view.c drw/view.h drw/visibility.c drw/visibility.h drw/window.h drw/world.c drw/world.h \
	drw/cpu/depth.c drw/cpu/depth.h drw/cpu/gather.c drw/cpu/raster.c drw/cpu/see_through.c drw/cpu/see_through.h \
	drw/cpu/tile.h drw/cpu/visibility.c drw/cpu/visibility.h \
	drw/gl/context.c drw/gl/draw.c drw/gl/gl.h drw/gl/programs.c drw/gl/resources.c \
	framework/api/comp.c framework/api/context.c framework/api/context.h framework/api/convert.c \
	framework/api/host_report.c framework/api/matte.c \
	framework/api/picture.c framework/api/profile.c framework/api/profile.h framework/api/render.c \
	framework/api/renderer.c framework/api/renderer.h framework/api/scene_report.c framework/api/viewport.c \
	framework/batch/contact_sheet.c framework/batch/contact_sheet.h framework/batch/plan.c framework/batch/plan.h \
	framework/batch/writer.c framework/batch/writer.h \
	framework/comp/evaluate.c framework/comp/evaluate.h framework/comp/graph.c framework/comp/graph.h \
	framework/engine/audit.c framework/engine/batches.c framework/engine/callback.c \
	framework/engine/drw_table/checks.c framework/engine/drw_table/draws.c framework/engine/drw_table/resources.c \
	framework/engine/drw_table/table.c framework/engine/drw_table/table.h framework/engine/drw_table/targets.c \
	framework/engine/drw_table/views.c \
	framework/engine/engine.c framework/engine/engine.h framework/engine/film.c framework/engine/film.h \
	framework/engine/film_table.c framework/engine/handles.c framework/engine/handles.h framework/engine/images.c \
	framework/engine/inputs.c framework/engine/instance.h framework/engine/lens.c framework/engine/lens.h \
	framework/engine/scene_table.c framework/engine/trace.c framework/engine/trace.h \
	framework/job/channel.c framework/job/channel.h framework/job/job.c framework/job/job.h framework/job/outcomes.c \
	framework/job/outputs.c framework/job/outputs.h framework/job/pictures.c framework/job/run.c framework/job/state.h \
	framework/job/survey.c framework/job/worker.c framework/job/worker.h \
	framework/material/compile.c framework/material/compile.h framework/material/from_scene.c \
	framework/material/from_scene.h framework/material/from_yaml.c framework/material/from_yaml.h \
	framework/material/graph.c framework/material/graph.h framework/material/nodes.c framework/material/nodes.h \
	framework/material/plain_opacity.c framework/material/plain_opacity.h framework/material/procedural.c \
	framework/material/procedural.h framework/material/program.c framework/material/program.h \
	framework/material/texels.c framework/material/texels.h framework/material/texture.c framework/material/texture.h \
	framework/overlay/burn_in.c framework/overlay/burn_in.h framework/overlay/grid.c framework/overlay/meshes.c \
	framework/overlay/objects.c framework/overlay/outline.c framework/overlay/outline.h framework/overlay/overlays.c \
	framework/overlay/overlays.h framework/overlay/pen.c framework/overlay/pen.h framework/overlay/sheet.c \
	framework/overlay/sheet.h framework/overlay/text.c framework/overlay/text.h \
	framework/plugin/abi.c framework/plugin/abi.h framework/plugin/descriptor.c framework/plugin/plugin.c \
	framework/plugin/plugin.h framework/plugin/registry.c framework/plugin/registry.h \
	framework/profile/display.c framework/profile/display.h framework/profile/key_table.c \
	framework/profile/key_table.h framework/profile/keys.c framework/profile/keys.h framework/profile/nearest.c \
	framework/profile/nearest.h framework/profile/node_map.c framework/profile/node_map.h framework/profile/setting.c \
	framework/profile/setting.h framework/profile/settings.c framework/profile/settings.h framework/profile/spaces.c \
	framework/profile/spaces.h framework/profile/tree.c framework/profile/tree.h framework/profile/yaml_read.c \
	framework/profile/yaml_write.c \
	framework/render/burn_out.c framework/render/burn_out.h framework/render/destination.c \
	framework/render/destination.h framework/render/frame.c framework/render/frame.h framework/render/frames.c \
	framework/render/frames.h framework/render/motion.c framework/render/motion.h framework/render/passes.c \
	framework/render/passes.h framework/render/renderer.c framework/render/renderer.h framework/render/tiles.c \
	framework/render/tiles.h \
	framework/scene/deform.c framework/scene/deform.h framework/scene/draco.cc framework/scene/draco.h \
	framework/scene/gltf.c framework/scene/gltf.h framework/scene/gltf_accessor.c framework/scene/gltf_animation.c \
	framework/scene/gltf_buffer.c framework/scene/gltf_json.c framework/scene/gltf_material.c \
	framework/scene/gltf_mesh.c framework/scene/gltf_node.c framework/scene/import.c framework/scene/import.h \
	framework/scene/lookup.c framework/scene/lookup.h framework/scene/material.h framework/scene/placement.c \
	framework/scene/placement.h framework/scene/pose.c framework/scene/pose.h framework/scene/scene.c \
	framework/scene/scene.h 	framework/scene/playback.c framework/scene/playback.h framework/scene/stream.c framework/scene/stream.h \
	framework/stage/light_scale.c framework/stage/light_scale.h \
	framework/stage/camera.c framework/stage/camera.h framework/stage/framing.c framework/stage/framing.h \
	framework/stage/lights.c framework/stage/lights.h framework/stage/looks.c framework/stage/looks.h \
	framework/stage/materials.c framework/stage/materials.h framework/stage/meshes.c framework/stage/meshes.h \
	framework/stage/moments.c framework/stage/moments.h framework/stage/moves.c framework/stage/moves.h \
	framework/stage/names.c framework/stage/names.h framework/stage/point.c framework/stage/point.h \
	framework/stage/stage.c framework/stage/stage.h framework/stage/studio.c framework/stage/studio.h \
	framework/viewport/bindings.c framework/viewport/document.c framework/viewport/document.h framework/viewport/hud.c \
	framework/viewport/image_document.c framework/viewport/navigation.c framework/viewport/orbit.c \
	framework/viewport/orbit.h framework/viewport/output.c framework/viewport/passes.c framework/viewport/passes.h \
	framework/viewport/pointer.c framework/viewport/scene_document.c framework/viewport/screen.c \
	framework/viewport/screen.h framework/viewport/state.h framework/viewport/viewport.c framework/viewport/viewport.h \
	framework/viewport/watch.c framework/viewport/watch.h framework/viewport/worker.c framework/viewport/worker.h \
	imbuf/access.c imbuf/access.h imbuf/codecs.h imbuf/cryptomatte.c imbuf/cryptomatte.h imbuf/cryptomatte_sidecar.c \
	imbuf/deflate.c imbuf/deflate.h imbuf/exr_header.cc imbuf/exr_read.cc imbuf/exr_rewrite.cc \
	imbuf/exr_shared.h imbuf/exr_write.cc imbuf/exr_zip.c imbuf/exr_zip.h \
	imbuf/hdr.c imbuf/image_file.c \
	imbuf/image_file.h imbuf/imbuf.c imbuf/imbuf.h imbuf/jpeg.c imbuf/layered.c imbuf/layered.h imbuf/metadata.c \
	imbuf/mipmaps.c imbuf/mipmaps.h imbuf/movie.c imbuf/movie.h imbuf/operators.c imbuf/operators.h imbuf/overlay.c \
	imbuf/overlay.h imbuf/png_read.c imbuf/png_write.c imbuf/quantize.c imbuf/quantize.h imbuf/resample.c \
	imbuf/resample.h imbuf/tiff.c imbuf/tiff.h imbuf/tiff_read.c imbuf/tiff_write.c imbuf/webp.c

drw_shaders = \
	drw/shaders/background.frag drw/shaders/color.glsl drw/shaders/copy_depth.frag drw/shaders/display.glsl \
	drw/shaders/fragments.glsl drw/shaders/gather.frag drw/shaders/mark.frag drw/shaders/material.glsl \
	drw/shaders/mesh.glsl drw/shaders/next_veil.frag drw/shaders/points.frag drw/shaders/quad.vert \
	drw/shaders/raster.frag drw/shaders/raster.vert drw/shaders/resolve.frag drw/shaders/samples.glsl \
	drw/shaders/scale.frag drw/shaders/srgb_decode.frag drw/shaders/surface.glsl drw/shaders/tally.frag \
	drw/shaders/vertex_input.glsl drw/shaders/view.glsl \
	framework/material/nodes.glsl
embedding_objects = \
	drw/background.lo drw/display.lo drw/image.lo drw/objects.lo drw/points.lo drw/rounds.lo drw/shader.lo \
	drw/visibility.lo \
	framework/material/compile.lo
$(embedding_objects): $(drw_shaders)

lib_LTLIBRARIES = libgesso.la
libgesso_la_SOURCES =
nodist_EXTRA_libgesso_la_SOURCES = link-as-c++.cc
libgesso_la_LIBADD = libcore.la
libgesso_la_DEPENDENCIES = libcore.la libgesso.map
libgesso_la_LDFLAGS = -version-info 1:0:0 -no-undefined -Wl,--version-script=$(srcdir)/libgesso.map

# The program. It finds the library from where it is itself, so an installation can be moved.

bin_PROGRAMS = gesso
gesso_SOURCES = \
	framework/cli/cli.h framework/cli/host_commands.c framework/cli/info_command.c framework/cli/ledger.c \
	framework/cli/ledger.h framework/cli/main.c framework/cli/matte_command.c framework/cli/profile_commands.c \
	framework/cli/report.c framework/cli/terminal.c \
	framework/farm/command.c framework/farm/create.c framework/farm/farm.h framework/farm/folder.c \
	framework/farm/openjd.c framework/farm/slurm.c framework/farm/task.c \
	framework/kit/check.c framework/kit/kit.h framework/kit/new.c framework/kit/trial.c
kit_template = \
	framework/kit/template/build.mk framework/kit/template/c.yaml framework/kit/template/check.mk \
	framework/kit/template/engine.c framework/kit/template/engine.py framework/kit/template/python.yaml \
	framework/kit/template/sample.gltf framework/kit/template/surface.glsl
framework/kit/new.$(OBJEXT): $(kit_template)
gesso_LDADD = libgesso.la $(CLI_LIBS) -lm
gesso_LDFLAGS = -Wl,-rpath,\$$ORIGIN/`realpath -ms --relative-to='$(bindir)' '$(libdir)'`
dist_man_MANS = docs/gesso.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = framework/cli/gesso.bash

# Assimp runs in a program of its own, which the library starts.

home_PROGRAMS = gesso-import
gesso_import_SOURCES = \
	base/file.c framework/scene/lookup.c \
	framework/importer/animations.c framework/importer/cameras.c framework/importer/glb.c \
	framework/importer/importer.h framework/importer/libraries.c \
	framework/importer/main.c framework/importer/materials.c framework/importer/mend.c \
	framework/importer/meshes.c framework/importer/nodes.c framework/importer/source.c framework/importer/textures.c
gesso_import_CPPFLAGS = $(AM_CPPFLAGS)
gesso_import_LDADD = $(IMPORT_LIBS) -lm

# The window is a module, so that nothing else needs a window system.

home_LTLIBRARIES = drw/gl/window.la
drw_gl_window_la_SOURCES = drw/gl/window.c
drw_gl_window_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(WINDOW_CFLAGS)
drw_gl_window_la_LDFLAGS = $(MODULE_LDFLAGS)
drw_gl_window_la_LIBADD = $(WINDOW_LIBS)

# So is Vulkan.

if VULKAN
home_LTLIBRARIES += drw/vulkan/vulkan.la
endif
drw_vulkan_vulkan_la_SOURCES = \
	drw/backend.c \
	drw/vulkan/commands.c drw/vulkan/device.c drw/vulkan/draw.c drw/vulkan/pipelines.c drw/vulkan/programs.c \
	drw/vulkan/resources.c drw/vulkan/spirv.c drw/vulkan/targets.c drw/vulkan/vk.h
drw_vulkan_vulkan_la_CPPFLAGS = $(AM_CPPFLAGS) $(VULKAN_CFLAGS)
drw_vulkan_vulkan_la_LDFLAGS = $(MODULE_LDFLAGS) -Wl,--exclude-libs,ALL
drw_vulkan_vulkan_la_LIBADD = $(VULKAN_LIBS) -lstdc++ -lm

# The Python package, and the plugin that runs engines which are written with it.

python_package = \
	python/gesso/__init__.py python/gesso/_abi.py python/gesso/_picture.py python/gesso/_renderer.py \
	python/gesso/_values.py python/gesso/py.typed \
	python/gesso/engine/__init__.py python/gesso/engine/_bridge.py python/gesso/engine/_declarations.py \
	python/gesso/engine/_engine.py python/gesso/engine/_enums.py python/gesso/engine/_frame.py \
	python/gesso/include/base.h python/gesso/include/drw.h python/gesso/include/embed.h \
	python/gesso/include/engine.h python/gesso/include/gesso.h
nobase_dist_home_DATA = $(python_package)
python_python_la_SOURCES = python/bridge.c
python_python_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(PYTHON_CFLAGS)
python_python_la_LDFLAGS = $(MODULE_LDFLAGS)
python_python_la_LIBADD = $(PYTHON_LIBS)

# Engines see the public headers and link nothing of ours.

noinst_LTLIBRARIES += engines/common/libcommon.la
engines_common_libcommon_la_SOURCES = \
	engines/common/albedo_table.c engines/common/albedo_table.h engines/common/cascades.c engines/common/cascades.h \
	engines/common/context.c engines/common/context.h engines/common/defocus.c engines/common/defocus.h \
	engines/common/matcaps.c engines/common/matcaps.h engines/common/occlusion.c engines/common/occlusion.h \
	engines/common/embree.h engines/common/vector.h
engines_common_libcommon_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
common_shaders = \
	engines/common/confusion.glsl engines/common/defocus.glsl engines/common/matcap.glsl engines/common/occlusion.glsl \
	engines/common/occlusion_blur.glsl engines/common/occlusion_lookup.glsl
$(engines_common_libcommon_la_OBJECTS): $(common_shaders)

plugin_LTLIBRARIES = engines/clay/clay.la engines/eevee/eevee.la engines/tracer/tracer.la engines/workbench/workbench.la
if PYTHON
plugin_LTLIBRARIES += python/python.la
endif

engines_clay_clay_la_SOURCES = \
	engines/clay/clay.c
engines_clay_clay_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
engines_clay_clay_la_LDFLAGS = $(MODULE_LDFLAGS)
engines_clay_clay_la_LIBADD = engines/common/libcommon.la -lm
clay_shaders = \
	engines/clay/surface.glsl
$(engines_clay_clay_la_OBJECTS): $(clay_shaders) $(common_shaders)

engines_eevee_eevee_la_SOURCES = \
	engines/eevee/ambient.c engines/eevee/ambient.h engines/eevee/bloom.c engines/eevee/bloom.h \
	engines/eevee/bounce.c engines/eevee/bounce.h engines/eevee/eevee.c engines/eevee/environment.c \
	engines/eevee/environment.h engines/eevee/grid.c engines/eevee/grid.h engines/eevee/lights.c \
	engines/eevee/lights.h engines/eevee/probes.c engines/eevee/probes.h engines/eevee/rays.c engines/eevee/rays.h \
	engines/eevee/reflection_map.c engines/eevee/reflection_map.h engines/eevee/shadows.c engines/eevee/shadows.h
engines_eevee_eevee_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
engines_eevee_eevee_la_LDFLAGS = $(MODULE_LDFLAGS)
engines_eevee_eevee_la_LIBADD = engines/common/libcommon.la $(EMBREE_LIBS) -lm
eevee_shaders = \
	engines/eevee/ambient.glsl engines/eevee/bloom.glsl engines/eevee/brdf.glsl engines/eevee/reflection.glsl \
	engines/eevee/reflection_rays.glsl engines/eevee/shadow.glsl engines/eevee/surface.glsl
$(engines_eevee_eevee_la_OBJECTS): $(eevee_shaders) $(common_shaders)

noinst_LTLIBRARIES += engines/tracer/libtracer.la
engines_tracer_libtracer_la_SOURCES = \
	engines/tracer/angles.h engines/tracer/blocks.c engines/tracer/blocks.h engines/tracer/bsdf.c \
	engines/tracer/bsdf.h engines/tracer/coverage.c engines/tracer/coverage.h engines/tracer/direct.c \
	engines/tracer/environment.c engines/tracer/environment.h engines/tracer/filters.c engines/tracer/gather.c \
	engines/tracer/geometry.c engines/tracer/geometry.h engines/tracer/ggx.h engines/tracer/glass.c \
	engines/tracer/glass.h engines/tracer/light_tree.c engines/tracer/light_tree.h engines/tracer/lights.c \
	engines/tracer/lights.h engines/tracer/paths.c engines/tracer/paths.h engines/tracer/sampler.c \
	engines/tracer/sampler.h engines/tracer/scatter.c engines/tracer/shading.c engines/tracer/shading.h \
	engines/tracer/tracer.c
engines_tracer_libtracer_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
engines_tracer_libtracer_la_LIBADD = engines/common/libcommon.la $(EMBREE_LIBS) -lm
engines_tracer_tracer_la_SOURCES =
engines_tracer_tracer_la_LDFLAGS = $(MODULE_LDFLAGS) -Wl,--version-script=$(srcdir)/libgesso.map
engines_tracer_tracer_la_LIBADD = engines/tracer/libtracer.la

engines_workbench_workbench_la_SOURCES = \
	engines/workbench/key_light.c engines/workbench/key_light.h engines/workbench/workbench.c
engines_workbench_workbench_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
engines_workbench_workbench_la_LDFLAGS = $(MODULE_LDFLAGS)
engines_workbench_workbench_la_LIBADD = engines/common/libcommon.la -lm
workbench_shaders = \
	engines/workbench/finish.glsl engines/workbench/floor.glsl engines/workbench/shadow.glsl \
	engines/workbench/surface.glsl
$(engines_workbench_workbench_la_OBJECTS): $(workbench_shaders) $(common_shaders)

dist_plugin_DATA = plugins.d/clay.yaml plugins.d/eevee.yaml plugins.d/tracer.yaml plugins.d/workbench.yaml
dist_profile_DATA = \
	config/default.yaml config/final.yaml config/playblast.yaml config/preview.yaml config/turntable.yaml

# The build tree gets the same folder beside its library, made of links.
all-local: $(plugin_LTLIBRARIES) libgesso.la
	$(AM_V_at)cd .libs && rm -rf $(home_name) && $(MKDIR_P) $(home_name)/plugins.d && cd $(home_name) && \
	$(LN_S) '$(abs_srcdir)/config' profiles && $(LN_S) '$(abs_srcdir)/python' ../../gesso-import . && \
	for file in $(home_LTLIBRARIES:.la=.so); do $(LN_S) ../../$${file%/*}/.libs/$${file##*/} .; done && \
	for file in $(dist_plugin_DATA); do $(LN_S) '$(abs_srcdir)'/$$file plugins.d; done && \
	for file in $(plugin_LTLIBRARIES:.la=.so); do $(LN_S) ../../../$${file%/*}/.libs/$${file##*/} plugins.d; done

# Tests, and the plugins that they load. An -rpath makes libtool build a module that is not installed.

check_PROGRAMS = tests/run
TESTS = $(suites)
TEST_EXTENSIONS = .c
C_LOG_COMPILER = tests/run
AM_C_LOG_FLAGS = --suite
C_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
AM_C_LOG_DRIVER_FLAGS = --comments
export VERBOSE = 1
suites = \
	tests/abi.c tests/batches.c tests/camera.c tests/clay.c tests/color.c tests/command_line.c tests/comp.c \
	tests/devices.c tests/drw.c tests/eevee.c tests/farm.c tests/faults.c tests/film.c tests/gltf.c tests/gltf_errors.c \
	tests/image_input.c tests/image_output.c tests/imports.c tests/kit.c tests/lights.c tests/materials.c \
	tests/matte_command.c tests/mattes.c tests/movies.c tests/output.c tests/overlays.c tests/passes.c tests/plugins.c \
	tests/profiles.c tests/python.c tests/scattering.c tests/srgb.c tests/tracer.c tests/viewport.c tests/visibility.c \
	tests/vulkan.c tests/workbench.c \
	tests/confinement.c tests/exr_to_exr.c tests/machine.c tests/playback.c tests/safe_outputs.c tests/workers.c
tests_run_SOURCES = $(suites) $(test_support)
test_support = \
	tests/support/desktop.c tests/support/desktop.h tests/support/engine.c tests/support/engine.h tests/support/kit.c \
	tests/support/kit.h tests/support/lit.c tests/support/lit.h tests/support/model.c tests/support/model.h \
	tests/support/parsers.c tests/support/parsers.h tests/support/pictures.c tests/support/pictures.h \
	tests/support/shell.c tests/support/shell.h tests/support/test.c tests/support/test.h tests/support/view.c \
	tests/support/view.h
nodist_EXTRA_tests_run_SOURCES = link-as-c++-too.cc
TEST_CPPFLAGS = $(CUNIT_CFLAGS) $(WINDOW_CFLAGS) -DSOURCE_FOLDER='"$(abs_srcdir)"' -DBUILD_FOLDER='"$(abs_builddir)"' \
	-DBUILD_CC='"$(CC) $(CFLAGS) $(WARNINGS)"'
tests_run_CPPFLAGS = $(AM_CPPFLAGS) $(TEST_CPPFLAGS)
tests_run_LDADD = libcore.la engines/tracer/libtracer.la $(CUNIT_LIBS) $(WINDOW_LIBS)

check_LTLIBRARIES = tests/support/lingering.la tests/support/puppet.la
tests_support_lingering_la_SOURCES = tests/support/lingering.c
tests_support_lingering_la_LDFLAGS = $(MODULE_LDFLAGS) -rpath /nowhere
tests_support_puppet_la_SOURCES = tests/support/puppet.c
tests_support_puppet_la_LDFLAGS = $(MODULE_LDFLAGS) -rpath /nowhere

# `make fuzz` builds the library again for libFuzzer, and gives each of our parsers FUZZ_SECONDS. With -j, some run at once.
FUZZ_SECONDS = 600
FUZZ_TARGETS = fuzz-gltf fuzz-profile fuzz-graphs fuzz-manifests fuzz-frames
EXTRA_PROGRAMS = tests/fuzzer
tests_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/support/parsers.c
nodist_EXTRA_tests_fuzzer_SOURCES = link-as-c++-again.cc
tests_fuzzer_LDADD = libcore.la
tests_fuzzer_LDFLAGS = -XCClinker -fsanitize=fuzzer
fuzz: $(FUZZ_TARGETS)
fuzzer:
	$(srcdir)/scripts/fuzz build
$(FUZZ_TARGETS): fuzzer
	$(srcdir)/scripts/fuzz $(@:fuzz-%=%) $(FUZZ_SECONDS)
.PHONY: fuzz fuzzer $(FUZZ_TARGETS)

# `make tidy` runs clang-tidy on every source file.
unbuilt_sources = $(filter %.c,$(examples) $(kit_template)) tests/abi/v1/cast.c tests/abi/v1/drawn.c tests/abi/v1/program.c
tidy: $(SOURCES:=.tidy) $(unbuilt_sources:=.tidy)
%.tidy:
	@file=$@; case $$file in *.h.tidy | link-as-*) exit;; *.c.tidy) standard=c11;; *) standard=c++17;; esac; \
	clang-tidy --quiet $(srcdir)/$* -- -std=$$standard -fno-caret-diagnostics $(DEFS) $(AM_CPPFLAGS) $(TEST_CPPFLAGS) \
		$(PYTHON_CFLAGS)
.PHONY: tidy

examples = \
	examples/embed.c examples/make_still_life.py examples/orbit.py examples/regrade.yaml examples/still_life.glb \
	examples/still_life.yaml \
	examples/balls/balls.c examples/balls/balls.yaml \
	examples/toon/surface.glsl examples/toon/outline.glsl examples/toon/python_toon.yaml examples/toon/toon.c \
	examples/toon/toon.py examples/toon/toon.yaml \
	examples/wire/fragment.glsl examples/wire/geometry.glsl examples/wire/vertex.glsl examples/wire/wire.c \
	examples/wire/wire.yaml
manual = \
	docs/architecture.md docs/batches.md docs/clay.md docs/color.md docs/command-line.md docs/compositing.md \
	docs/eevee.md docs/engines.md docs/farm.md docs/lights.md docs/materials.md docs/overlays.md docs/passes.md \
	docs/performance.md docs/profile-keys.md docs/profiles.md docs/python.md docs/scenes.md docs/tracer.md \
	docs/tutorial.md docs/viewport.md docs/workbench.md \
	docs/images/examples.jpg docs/images/helmet.jpg docs/images/matcaps.jpg docs/images/overlays.jpg \
	docs/images/still_life.jpg docs/images/tracer.jpg docs/images/viewport.jpg docs/images/workbench.jpg
nobase_dist_doc_DATA = CHANGELOG.md LICENSE README.md $(manual) $(examples)
EXTRA_DIST = libgesso.map $(drw_shaders) $(common_shaders) $(clay_shaders) $(eevee_shaders) $(workbench_shaders) \
	$(kit_template) python/pyproject.toml python/tests \
	scripts/build scripts/check-abi scripts/fuzz scripts/install-deps scripts/man-page scripts/one-node-slurm \
	scripts/update-docs tests/abi/v1 tests/fuzz/inputs \
	tests/blender_exports.py tests/blender_mattes.py tests/support/keep-loaded.h tests/support/leaks.txt
