/*
 * The entry point of `gesso`. One table lists the commands and another all options. GLib's parser gets the options that
 * the chosen command takes, and writes its --help from them.
 */
#include "cli/cli.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name, *arguments, *summary, *example;
    const char *options; /* The long names of those that it takes, each between spaces. */
    unsigned min_arguments, max_arguments;
    int (*run)(const invocation *call);
} command;

#define JOB_OPTIONS " profile set frames output contact-sheet skip-existing report progress timeout in-process strict "

static const command commands[] = {
    {"render", "SCENE... -o OUTPUT", "Render scenes, or folders of them, to images and movies",
     "gesso render shot.glb -s 'render.size=[1280, 720]' -f 1-48 -o 'out/{scene}.####.png'",
     " engine root trace" JOB_OPTIONS, 1, G_MAXUINT, command_render},
    {"view", "SCENE|IMAGE", "Look at a scene, an image or a sequence in a window, where ? lists the keys",
     "gesso view shot.glb -e workbench -o 'picked/{scene}.####.png'", " profile engine set root frames output ", 1, 1,
     command_view},
    {"convert", "IMAGE... -o OUTPUT", "Take images through the colour pipeline, and resize them",
     "gesso convert shot.exr -s color.view=agx -s convert.scale=0.5 -o shot.jpg", " in-place" JOB_OPTIONS, 1, G_MAXUINT,
     command_convert},
    {"matte", "IMAGE.exr (--list | PATTERN... -o OUTPUT | --preview -o OUTPUT)",
     "List or extract the Cryptomattes of an EXR", "gesso matte shot.exr --layer CryptoMaterial 'oak*' -o oak.png",
     " layer list pixel preview set frames output json strict ", 1, G_MAXUINT, command_matte},
    {"comp", "GRAPH.yaml -o OUTPUT", "Run a graph of compositing nodes",
     "gesso comp regrade.yaml -f 1-48 -o 'graded.####.png'", JOB_OPTIONS, 1, 1, command_comp},
    {"farm", "submit|export SCENE... -o OUTPUT --job FOLDER | status|resume FOLDER | run FOLDER TASK",
     "Split a render into tasks for Slurm, or for Open Job Description",
     "gesso farm submit shot.glb -f 1-240 -o 'out/####.exr' -o out/shot.mp4 --job shot.job --sbatch=--partition=render",
     " profile engine set root frames output contact-sheet job chunk sbatch progress timeout json strict ", 2,
     G_MAXUINT, command_farm},
    {"info", "SCENE | SCENE|FOLDER... --jsonl", "Say what scenes hold", "gesso info shot.glb --json",
     " profile set root json jsonl strict ", 1, G_MAXUINT, command_info},
    {"engines", "[NAME]", "List the engines with their parameters, or why they are refused", "gesso engines --json",
     " json ", 0, 1, command_engines},
    {"devices", "", "List what device.index can choose", "gesso devices", " json ", 0, 0, command_devices},
    {"profile", "show|check PROFILE... | keys | schema",
     "Show or check merged profiles, list the keys, or print their JSON Schema",
     "gesso profile show preview -s render.samples=4", " engine set json strict ", 1, G_MAXUINT, command_profile},
    {"plugin", "new FOLDER | check PATH [SCENE]", "Start an engine of your own, or try one for faults",
     "gesso plugin new sketch && make -C sketch && gesso plugin check sketch",
     " cpp rust python profile set root timeout ", 2, 3, command_plugin},
    {0},
};

static void print_help(FILE *stream)
{
    fputs("Usage: gesso COMMAND [OPTION]...\n\n", stream);
    for (const command *each = commands; each->name; each++)
        fprintf(stream, "  %-9s%s\n", each->name, each->summary);
    fputs("\n'gesso COMMAND --help' says more, and 'gesso --version' which release this is.\n", stream);
}

/* Values are taken as file names, which GLib passes on byte for byte in any locale. */
static GOptionContext *make_parser(const command *chosen, invocation *call)
{
    const GOptionEntry options[] = {
        {"profile", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->profiles,
         "A shipped profile's name, or a YAML file. It may be repeated, and later ones win", "PROFILE"},
        {"engine", 'e', 0, G_OPTION_ARG_FILENAME, &call->engine, "The engine, in place of the profile's", "ENGINE"},
        {"set", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->settings, "Set a profile key to a YAML value", "KEY=VALUE"},
        {"root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->roots,
         "Let scenes read the files in and below this folder. It may be repeated", "FOLDER"},
        {"frames", 'f', 0, G_OPTION_ARG_FILENAME, &call->frames, "Such as 1-3,5,7-20:2", "FRAMES"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->outputs,
         "A .png, .exr, .jpg, .webp, .tif, .hdr, .mp4, .mov or .webm path, with #### for the frame, {scene}, {path}, "
         "{view} and {variant}. It may be repeated",
         "OUTPUT"},
        {"contact-sheet", 0, 0, G_OPTION_ARG_FILENAME, &call->contact_sheet, "Also write one image that shows them all",
         "IMAGE"},
        {"skip-existing", 0, 0, G_OPTION_ARG_NONE, &call->skip_existing,
         "Make only the outputs that are missing, damaged or out of date", NULL},
        {"in-place", 0, 0, G_OPTION_ARG_NONE, &call->in_place,
         "Let an image's output replace it. Without -o, each does", NULL},
        {"in-process", 0, 0, G_OPTION_ARG_NONE, &call->in_process,
         "Start no worker process, for a debugger. A crash then ends the job", NULL},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &call->report, "Write a line of JSON for each output", "FILE"},
        {"job", 0, 0, G_OPTION_ARG_FILENAME, &call->job, "A new folder for the job's plan, logs and reports", "FOLDER"},
        {"chunk", 0, 0, G_OPTION_ARG_INT, &call->chunk,
         "Pictures for each task. Unset, 10, or enough to keep to 1000 tasks", "COUNT"},
        {"sbatch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->sbatch, "Pass this on to sbatch. It may be repeated",
         "OPTION"},
        {"progress", 0, 0, G_OPTION_ARG_FILENAME, &call->progress, "Print progress for a scheduler", "openjd"},
        {"layer", 0, 0, G_OPTION_ARG_FILENAME, &call->layer,
         "Such as CryptoMaterial. Unset, the first that has the names", "NAME"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &call->list, "Print the names: all, or those that are picked", NULL},
        {"pixel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->pixels,
         "Pick what covers most of a pixel, counted from the top left. It may be repeated", "X,Y"},
        {"preview", 0, 0, G_OPTION_ARG_NONE, &call->preview, "Write all mattes in false colour", NULL},
        {"trace", 0, 0, G_OPTION_ARG_NONE, &call->trace, "Print the time and the draw calls of each pass", NULL},
        {"cpp", 0, 0, G_OPTION_ARG_NONE, &call->cpp, "Write the new engine in C++", NULL},
        {"rust", 0, 0, G_OPTION_ARG_NONE, &call->rust, "Write the new engine in Rust", NULL},
        {"python", 0, 0, G_OPTION_ARG_NONE, &call->python, "Write the new engine in Python", NULL},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &call->timeout,
         "Fail an input that takes longer. In a plugin's check it bounds one call, and is 30 unless set", "SECONDS"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &call->json, "Print JSON", NULL},
        {"jsonl", 0, 0, G_OPTION_ARG_NONE, &call->jsonl, "Print a line of JSON for each scene", NULL},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &call->strict, "Fail on a warning", NULL},
    };
    g_autofree char *name = g_strconcat("gesso ", chosen->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", chosen->example, NULL);
    g_set_prgname(name);
    GOptionContext *parser = g_option_context_new(chosen->arguments);
    g_option_context_set_summary(parser, chosen->summary);
    g_option_context_set_description(parser, example);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *word = g_strconcat(" ", options[i].long_name, " ", NULL);
        if (strstr(chosen->options, word))
            g_option_context_add_main_entries(parser, (GOptionEntry[]){options[i], {0}}, NULL);
    }
    g_option_context_add_main_entries(
        parser,
        (GOptionEntry[]){{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->arguments, NULL, NULL}, {0}},
        NULL);
    return parser;
}

/* The first {word} of an output that stands for nothing, or NULL. A folder that exists may have such a name. */
static char *unknown_field(const char *output)
{
    g_autoptr(GRegex) field =
        g_regex_new("(\\{(?!(?:scene|path|view|variant)\\})[^{}/]*\\})[^/]*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(field, output, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int end;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        g_autofree char *folder = g_strndup(output, (size_t)end);
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            return g_match_info_fetch(match, 1);
    }
    return NULL;
}

static int parse_and_run(const command *chosen, invocation *call, int argc, char **argv)
{
    g_autoptr(GOptionContext) parser = make_parser(chosen, call);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        return terminal_usage("%s", error->message);
    for (char **output = call->outputs; output && *output; output++) {
        g_autofree char *field = unknown_field(*output);
        if (field)
            return terminal_usage("-o %s: %s is no field; there are {scene}, {path}, {view} and {variant}", *output,
                                  field);
    }
    for (char **setting = call->settings; setting && *setting; setting++)
        if (!strchr(*setting, '='))
            return terminal_usage("-s %s: expected KEY=VALUE", *setting);
    if (!(call->timeout >= 0 && call->timeout <= G_MAXINT))
        return terminal_usage("--timeout: expected a number of seconds");
    if (call->progress && strcmp(call->progress, "openjd") != 0)
        return terminal_usage("--progress %s: expected openjd", call->progress);
    if (call->progress)
        terminal_use_openjd();
    call->argument_count = call->arguments ? g_strv_length(call->arguments) : 0;
    if (call->argument_count < chosen->min_arguments || call->argument_count > chosen->max_arguments)
        return terminal_usage("expected: gesso %s %s", chosen->name, chosen->arguments);
    call->context = terminal_context(call->strict, call->trace);
    return chosen->run(call);
}

static int run(const command *chosen, int argc, char **argv)
{
    invocation call = {0};
    int status = parse_and_run(chosen, &call, argc, argv);
    gesso_context_free(call.context);
    char **lists[] = {call.arguments, call.profiles, call.settings, call.roots, call.outputs, call.pixels, call.sbatch};
    char *texts[] = {call.engine, call.frames, call.layer, call.report, call.contact_sheet, call.progress, call.job};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("gesso: standard output");
    return EXIT_FAILURE;
}

/*
 * Removes unfinished files and ends. The first process of a container survives raise(), so it exits as a shell would
 * report the signal.
 */
static void end_on_signal(int number)
{
    gesso_abandon_files();
    raise(number);
    _exit(128 + number);
}

static void handle_signals(void)
{
    const struct sigaction action = {.sa_handler = end_on_signal, .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGCHLD, SIG_DFL); /* If the caller had it ignored, no child's status could be read. */
    signal(SIGXFSZ, SIG_IGN); /* A quota then fails the write, as a full disk does. */
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* For GLib's own messages. The user's locale must change nothing. */
    g_set_prgname("gesso");
    handle_signals();
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    for (const command *each = commands; each->name; each++)
        if (strcmp(argv[1], each->name) == 0)
            return run(each, argc - 1, argv + 1);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        printf("gesso %s\n", gesso_version());
    else
        return terminal_usage("there is no command '%s'", argv[1]);
    return EXIT_SUCCESS;
}
