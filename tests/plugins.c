/* Finding, loading and refusing engines. */
#include "tests/support/engine.h"

#include <dlfcn.h>
#include <string.h>

static const char *refusal(const char *name)
{
    const char *report = keep(gesso_engine_json(test_context(), name));
    REQUIRE(report, "there is no engine %s", name);
    return json_string_value(json_at(parse_json(report), "refused"));
}

static void write_manifest(const char *name, const char *library, const char *rest)
{
    write_text(text("%s.yaml", name), text("name: %s\nlibrary: '%s'\n%s", name, library, rest));
}

TEST(each_refusal_gives_its_reason_and_costs_only_that_engine)
{
    const char *clay = build_path("engines/clay/.libs/clay.so");
    write_manifest("missing", "gone.so", "abi: 1");
    write_manifest("garbage", write_text("garbage.so", "no library"), "abi: 1");
    write_manifest("mute", build_path(".libs/libgesso.so"), "abi: 1");
    write_manifest("future", clay, "abi: 99\nwarp: 9");
    write_manifest("renamed", clay, "abi: 1");
    write_manifest("typo", clay, "abi: 1\ndescripton: x");
    write_manifest("crash", build_path("tests/support/.libs/puppet.so"), "abi: 1\noptions: {descriptor: '0x8'}");
    write_manifest("unlisted", clay, "abi: 2\nretired: grain");
    write_manifest("nested", clay, "abi: 2\nretired: [[grain]]");
    const char *listing = RUN("gesso engines");
    CHECK_HAS(listing, "unlisted.yaml:4: retired needs a list");
    CHECK_HAS(listing, "nested.yaml:4: each item of retired");
    CHECK_HAS(listing, "gone.so is missing");
    CHECK_HAS(listing, "its library does not load");
    CHECK_HAS(listing, "does not export the symbol gesso_engine_entry");
    CHECK_HAS(listing, "it needs ABI 99, which is newer");
    CHECK_HAS(listing, "the manifest and the library disagree: 'renamed' and 'clay'");
    CHECK_HAS(listing, "typo.yaml:4: unknown key 'descripton'; the nearest is 'description'");
    CHECK_HAS(listing, "it failed while loading");
    CHECK_HAS(listing, "matcap: clay");
    CHECK(!refusal("clay"));
    CHECK_FAILS(1, "engine 'missing'", "gesso render '%s' -e missing -o x.png", source_path("examples/still_life.glb"));
}

TEST(a_bad_descriptor_is_refused_by_its_field)
{
    const gesso_source *code = GLSL("");
    const struct {
        gesso_engine engine;
        const char *message;
    } cases[] = {
        {{.abi_version = 99}, "built for ABI 99, which is newer"},
        {{.flags = 1U << 30}, "bad descriptor: flags"},
        {{.params = PARAMS({"a b", GESSO_FLOAT})}, "params[0] 'a b': a name is"},
        {{.params = PARAMS({"a", GESSO_INT, .help = ""}, {"a", GESSO_INT})}, "params[1] 'a': the name is used twice"},
        {{.params = PARAMS({"a", GESSO_FLOAT, "7", .max = 1, .help = ""})}, "params[0] 'a'"},
        {{.shaders = SHADERS({"s", GESSO_SHADER_MESH, .fragment = code})}, "shaders[0] 's': vertex is missing"},
        {{.shaders = SHADERS({"s", GESSO_SHADER_SURFACE, .fragment = code, .inputs = VARIABLES({"v", 77})})},
         "shaders[0] 's': inputs[0] 'v': type 77 is unknown"},
        {{.framebuffers = FRAMEBUFFERS({"f", {GESSO_DEPTH, GESSO_R8}})}, "framebuffers[0] 'f': attachments"},
        {{.framebuffers = FRAMEBUFFERS({"f", {GESSO_R8}, 4, 8, .cube = true})}, "a cube has equal width and height"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        puppet(cases[i].engine, NULL);
        CHECK_HAS(refusal("puppet"), cases[i].message);
    }
}

TEST(a_library_is_loaded_only_when_its_engine_is_used)
{
    const char *library = keep(g_canonicalize_filename("copy.so", NULL)); /* Other tests have loaded the original. */
    puppet((gesso_engine){0}, NULL);
    RUN("cp '%s' copy.so && sed -i \"s/library: '.*.so'/library: copy.so/\" puppet.yaml",
        build_path("tests/support/.libs/puppet.so"));
    gesso_context *context = test_context();
    CHECK_HAS(keep(gesso_manifests_json(context)), "puppet");
    CHECK(!dlopen(library, RTLD_NOW | RTLD_NOLOAD));
    keep(gesso_engine_json(context, "puppet"));
    void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    CHECK(handle && dlclose(handle) == 0);
}

static const char *refuse(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    return host->table(host, GESSO_DRW, GESSO_DRW_VERSION + 1) ? NULL : "the table is too old";
}

TEST(an_engine_may_refuse_to_start)
{
    CHECK_HAS(failure(source_path("examples/still_life.glb"), puppet((gesso_engine){.create = refuse}, NULL)),
              "engine 'puppet': create: the table is too old");
}

TEST(the_library_exports_only_its_api_and_an_engine_needs_none_of_it)
{
    CHECK_HAS(RUN("nm -D --defined-only '%s'", build_path(".libs/libgesso.so")), "gesso_render");
    CHECK(shell("nm -D --defined-only '%s' | grep -vi ' gesso_'", build_path(".libs/libgesso.so")).status == 1);
    CHECK(shell("nm -D --undefined-only '%s' | grep gesso", build_path("engines/clay/.libs/clay.so")).status == 1);
    CHECK(shell("nm -D --defined-only '%s' | grep -v gesso_engine_entry", build_path("engines/tracer/.libs/tracer.so"))
              .status == 1);
}

/* An engine that has retired `grain`, and lists `ao` though it still declares it. old.yaml sets `grain`
 * at each scope. */
static void write_retiring_engine(void)
{
    write_manifest("clay", build_path("engines/clay/.libs/clay.so"), "abi: 2\nretired: [grain, ao]");
    RUN("cp '%s' a.glb", source_path("examples/still_life.glb"));
    write_text("looks/new.yaml", "engine: clay\nrender: {size: [32, 32]}\nengines: {clay: {ao: false}}\n");
    write_text("looks/old.yaml", "extends: new.yaml\n"
                                 "engines: {clay: {grain: 2}}\n"
                                 "layers: {all: {objects: '*', engines: {clay: {grain: [1, 2]}}}}\n"
                                 "materials: {'*': {engines: {clay: {grain: null}}}}\n"
                                 "objects: {knot: {engines: {clay: {grain: true}}}}\n");
}

static int count_lines(const char *lines)
{
    int count = 0;
    for (; *lines; lines++)
        count += *lines == '\n';
    return count;
}

TEST(a_retired_parameter_is_dropped_at_every_scope_with_one_note)
{
    write_retiring_engine();
    const char *const commands[] = {"render a.glb -o worker.exr -f 1 -p", "render a.glb -o own.exr --in-process -p",
                                    "info a.glb -p", "profile check", "farm export a.glb -o farm.exr --job job -p"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *notes = RUN("gesso %s looks/old.yaml --strict 2>&1 >/dev/null", commands[i]);
        CHECK_HAS(notes, "note: looks/old.yaml:2: engines.clay.grain is retired and has no effect; it can be deleted");
        CHECK_HAS(notes, "old.yaml:3: layers.all.engines.clay.grain is retired");
        CHECK_HAS(notes, "old.yaml:4: materials.*.engines.clay.grain is retired");
        CHECK_HAS(notes, "old.yaml:5: objects.knot.engines.clay.grain is retired");
        CHECK_NEAR(count_lines(notes), 4, 0);
    }
    const char *stored_profile = read_file("job/profile.yaml", NULL);
    CHECK(!strstr(stored_profile, "grain"));
    CHECK_HAS(stored_profile, "ao: false");
}

TEST(a_retired_option_changes_no_file_and_an_unknown_one_is_still_an_error)
{
    write_retiring_engine();
    CHECK_HAS(RUN("gesso render a.glb -p looks/new.yaml -s engines.clay.grain=2 --strict -o old.png 2>&1"),
              "note: -s engines.clay.grain: engines.clay.grain is retired");
    RUN("gesso render a.glb -p looks/new.yaml -o new.png && cmp old.png new.png");
    CHECK_FAILS(1, "unknown key 'engines.clay.grains'", "gesso render a.glb -e clay -s engines.clay.grains=2 -o x.png");
    CHECK_FAILS(1, "unknown key 'engines.tracer.grain'",
                "gesso render a.glb -e tracer -s engines.tracer.grain=2 -o x.png");
}

TEST(a_strict_farm_job_that_stores_a_retired_parameter_runs)
{
    write_retiring_engine();
    RUN("gesso farm export a.glb -p looks/new.yaml --strict -o farm.png --job job");
    RUN("sed -i 's/^\\( *\\)ao: false.*/&\\n\\1grain: 2/' job/profile.yaml");
    const char *notes = RUN("gesso farm run job 0 2>&1 >/dev/null");
    CHECK_HAS(notes, "job/profile.yaml:");
    CHECK_HAS(notes, "engines.clay.grain is retired");
    CHECK_NEAR(count_lines(notes), 1, 0);
    CHECK(exists("farm.png"));
}

TEST(a_profile_with_the_parameters_of_the_first_eevee_opens)
{
    write_text(
        "looks/old.yaml",
        "engines:\n"
        "  eevee: {shadow_detail: 1, grid_size: 4096, grid_samples: 3, room_probes: true, probe: false, ao: true,\n"
        "          ao_strength: 1, ao_distance: 0, ao_samples: 0, reflection_steps: 16}\n"
        "objects: {ball: {engines: {eevee: {probe: true, ao_strength: 2}}}}\n");
    RUN("gesso profile check looks/old.yaml --strict");
}
