/* A scene reads only what is in or below its own folder and the roots. */
#include "tests/support/pictures.h"

#include <string.h>

#define TRIANGLE "usemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

static void write_secret(void)
{
    RUN("gesso convert %s -o 'my vault/secret.png' && mkdir upload",
        write_row("row.exr", 1, (const float[][4]){{0, 1, 0, 1}}));
}

static const char *write_gltf(const char *path, const char *texture)
{
    model *scene = model_new();
    QUAD(scene, "card", NULL, -1, -1, 1, 1, 0);
    model_add(scene, "images", text("{'uri': '%s'}", texture));
    return model_save(scene, path);
}

static const char *write_obj(const char *texture)
{
    write_text("upload/a.mtl", text("newmtl paint\nmap_Kd %s\n", texture));
    return write_text("upload/a.obj", "mtllib a.mtl\n" TRIANGLE);
}

/* The flag at the end of the refusal must do, when it is pasted into a shell. */
static void check_needs_root(const char *scene)
{
    outcome refusal = shell("gesso info %s", scene);
    const char *flag = strstr(refusal.errors, "--root");
    REQUIRE(refusal.status == 1 && flag, "%s is not refused: %s", scene, refusal.errors);
    RUN("gesso info %s --strict %s", scene, flag);
    RUN("gesso info %s --strict -s 'scene.roots=[my vault]'", scene);
    CHECK_HAS(failure(scene, ""), "--root");
}

TEST(a_texture_outside_the_scenes_folder_needs_a_root)
{
    write_secret();
    RUN("ln -s '../my vault/secret.png' upload/link.png && ln -s '../my vault' upload/maps");
    const char *absolute = text("%s/my vault/secret.png", (char *)keep(g_get_current_dir()));
    for (const char *const *name = (const char *[]){"../my vault/secret.png", "../My Vault/SECRET.PNG", absolute,
                                                    "link.png", "maps/secret.png", NULL};
         *name; name++) {
        check_needs_root(write_gltf("upload/a.gltf", *name));
        check_needs_root(write_obj(*name));
    }
    check_needs_root(write_gltf("upload/a.glb", "%2e%2e%2fmy%20vault%2fsecret.png"));
    check_needs_root(write_obj("..\\my vault\\secret.png"));
}

TEST(so_do_a_buffer_and_a_library_of_materials)
{
    write_secret();
    write_bytes("my vault/points.bin", (const float[9]){0, 0, 0, 1, 0, 0, 0, 1, 0}, sizeof(float[9]));
    check_needs_root(write_text(
        "upload/a.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"buffers\": [{\"uri\": \"../my vault/points.bin\", \"byteLength\": 36}],"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], \"nodes\": [{\"mesh\": 0}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}]}"));
    write_text("my vault/paints.mtl", "newmtl paint\nKd 1 0 0\n");
    check_needs_root(write_text("upload/a.obj", "mtllib ../my vault/paints.mtl\n" TRIANGLE));
}

TEST(a_folder_whose_name_starts_like_the_scenes_is_outside)
{
    write_secret();
    RUN("mv 'my vault' upload2");
    CHECK_FAILS(1, "--root", "gesso info %s", write_gltf("upload/a.glb", "../upload2/secret.png"));
}

TEST(roots_add_up_and_are_relative_to_the_profile_that_holds_them)
{
    write_secret();
    write_gltf("upload/a.glb", "../my vault/secret.png");
    write_text("show/look.yaml", "scene: {roots: ['../my vault']}");
    RUN("gesso info upload/a.glb --strict -p show/look.yaml --root show");
    RUN("gesso farm export upload/a.glb -e clay -s 'render.size=[8, 8]' --root 'my vault' -o a.png --job job --strict "
        "&& gesso farm run job 0");
    CHECK_FAILS(1, "there is no folder", "gesso info upload/a.glb --root nowhere");
}

TEST(a_link_in_a_folder_of_scenes_cannot_lead_out_of_it)
{
    write_secret();
    write_gltf("my vault/theirs.glb", "secret.png");
    write_text("upload/own.obj", TRIANGLE);
    RUN("ln -s '../my vault/theirs.glb' upload");
    const char *command = "gesso render -e clay -s 'render.size=[8, 8]' -o '{scene}.png'";
    CHECK_FAILS(1, "--root", "%s upload", command);
    CHECK(exists("own.png") && !exists("theirs.png"));
    RUN("%s upload --root 'my vault' && %s upload/theirs.glb", command, command);
}

TEST(a_namesake_never_stands_in_for_a_missing_file_in_silence)
{
    write_secret();
    RUN("mkdir upload/textures && cp 'my vault/secret.png' upload/textures/oak.png");
    const char *warning = "is missing, so upload/textures/oak.png is read in its place";
    CHECK_FAILS(0, warning, "gesso info %s", write_gltf("upload/a.glb", "old/oak.png"));
    CHECK_FAILS(0, warning, "gesso info %s", write_obj("C:\\maps\\oak.png"));
    RUN("gesso info --strict %s", write_obj("Textures\\OAK.png"));
    CHECK_FAILS(0, "lost.mtl is missing", "gesso info %s", write_text("upload/a.obj", "mtllib lost.mtl\n" TRIANGLE));
}

TEST(a_texture_is_looked_for_beside_its_library_first)
{
    write_secret();
    RUN("mkdir upload/paints && cp 'my vault/secret.png' upload/paints/oak.png && echo other >upload/oak.png");
    write_text("upload/paints/a.mtl", "newmtl paint\nmap_Kd oak.png\n");
    RUN("gesso info --strict %s", write_text("upload/a.obj", "mtllib paints/a.mtl\n" TRIANGLE));
}

/* The hash would let whoever made the scene test guesses at the file's contents. */
TEST(a_file_outside_that_is_named_but_not_needed_leaves_no_trace_in_the_output)
{
    write_text("upload/a.gltf",
               "{\"asset\": {\"version\": \"2.0\"}, \"buffers\": [{\"uri\": \"../pin\", \"byteLength\": 4}]}");
    RUN("for pin in 1111 2222; do echo $pin >pin && "
        "gesso render upload/a.gltf -e clay -s 'render.size=[8, 8]' -o $pin.png || exit; done; cmp 1111.png 2222.png");
}

TEST(an_exr_names_no_manifest_outside_its_folder)
{
    need_program("oiiotool");
    write_text("secret.json", "{\"password\": \"00000001\"}");
    model *scene = model_new();
    QUAD(scene, "card", NULL, -1, -1, 1, 1, 0);
    RUN("gesso render %s -e clay -s 'render={size: [8, 8], passes: [crypto_object]}' -s cryptomatte.manifest=sidecar "
        "-o upload/a.exr && ln -sf ../secret.json upload/a.CryptoObject.json",
        model_save(scene, "a.glb"));
    CHECK(!strstr(shell("gesso matte upload/a.exr --list").output, "password"));
}
