#include "tests/support/pictures.h"

#include <string.h>

#define JOB "a.glb -p look/look.yaml -f 1-12 "

static void write_job(void)
{
    need_program("ffmpeg");
    model *scene = model_new();
    BALL(scene, "ball", NULL, 0, 0, 0, 1);
    BALL(scene, "moon", NULL, 1, 0, 1, 0.5F);
    model_save(scene, "a.glb");
    write_row("look/sky.exr", 2, (const float[][4]){{1, 0.5F, 0.2F, 1}, {0.1F, 0.3F, 0.9F, 1}});
    write_text("look/look.yaml",
               "engine: eevee\nrender: {size: [64, 48]}\ncamera: {turntable: 12}\nworld: {hdri: sky.exr}\n");
    RUN("gesso render " JOB "-o 'local/##.png' -o local/a.mov");
}

/* Whole files are compared, so the profile's hash is too. */
static void check_outputs(void)
{
    RUN("for file in local/*; do cmp $file farm/${file#local/} || exit; done; test $(ls -A farm | wc -l) = 13");
}

static const char *state(const char *report, const char *path)
{
    return json_string_value(json_at(parse_json(report), path));
}

TEST(the_tasks_of_an_exported_job_make_what_a_local_render_makes)
{
    write_job();
    RUN("gesso farm export " JOB "-o 'farm/##.png' -o farm/a.mov --chunk 5 --job 'the {{job}}' && rm look/look.yaml");
    json_t *template = parse_json(read_file("the {{job}}/template.json", NULL));
    CHECK_HAS(json_string_value(json_at(template, "specificationVersion")), "jobtemplate-2023-09");
    CHECK_HAS(json_string_value(json_at(template, "steps/0/parameterSpace/taskParameterDefinitions/0/range")), "0-2");
    CHECK_HAS(json_string_value(json_at(template, "steps/1/dependencies/0/dependsOn")), "Render");
    CHECK(!strstr(json_string_value(json_at(template, "name")), "{{"));

    CHECK_HAS(RUN("cd look && gesso farm run ../the* 2 --progress openjd"), "openjd_status: 4 of 4");
    CHECK(exists("farm/11.png") && !exists("farm/10.png"));
    CHECK_FAILS(1, "a.mov lacks a frame", "gesso farm run the* 3");
    const char *report = RUN("gesso farm status the* --json");
    for (int i = 0; i < 4; i++)
        CHECK_HAS(state(report, text("tasks/%d/state", i)),
                  ((const char *[]){"unfinished", "unfinished", "done", "failed"})[i]);
    RUN("for task in 1 0 3; do gesso farm run the* $task || exit; done");
    CHECK_HAS(RUN("gesso farm status the*"), "done: 25 of 25 files");
    check_outputs();
    CHECK_HAS(RUN("rm farm/03.png && gesso farm run the* 0 --progress openjd"), "openjd_status: 2 of 2");
    CHECK_HAS(state(RUN("gesso farm status the* --json"), "tasks/3/state"), "unfinished");
}

TEST(a_job_is_checked_before_it_is_made)
{
    write_job();
    CHECK_FAILS(1, "lost.glb", "gesso farm export lost.glb -o a.png --job job");
    CHECK_FAILS(1, "render.size", "gesso farm export a.glb -s render.sise=1 -o a.png --job job");
    CHECK_FAILS(2, "####", "gesso farm export " JOB "-o a.png --job job");
    CHECK(!exists("job"));
    CHECK_FAILS(1, "is not empty", "gesso farm export a.glb -o a.png --job look");
    CHECK_FAILS(1, "is no farm job", "gesso farm status look");
    CHECK_FAILS(2, "0 to 0", "gesso farm export a.glb -o a.png --job job && gesso farm run job 1");
    CHECK_FAILS(1, "later release", "sed -i 's/\"format\": 1/\"format\": 2/' job/job.json && gesso farm run job 0");
}

static void need_slurm(void)
{
    need_program("sbatch");
    if (shell("unshare --net true").status != 0)
        skip("a network of its own for Slurm needs root");
}

/* Its arrays end at index 1000. The jobs are held, so none runs. */
TEST(a_job_fits_into_an_array_and_no_filter_of_the_queue_gets_it_submitted_twice)
{
    need_slurm();
    write_job();
    write_text("session",
               "set -e\n"
               "gesso farm submit a.glb -f 1-1500 -o '#.png' -o a.mov --chunk 1 --job job --sbatch=--hold 2>warnings\n"
               "export SQUEUE_STATES=running SQUEUE_PARTITION=other SQUEUE_USERS=nobody\n"
               "gesso farm resume job >resumed\n"
               "unset SQUEUE_STATES SQUEUE_PARTITION SQUEUE_USERS\n"
               "squeue -h --array | wc -l >queued\n"
               "scancel --partition=render\n"
               "while [ -n \"$(squeue -h)\" ]; do sleep 0.1; done\n"
               "gesso farm resume job & gesso farm resume job; wait $!\n"
               "squeue -h --array | wc -l >queued_again\n");
    RUN("'%s' timeout 200 sh session", source_path("scripts/one-node-slurm"));
    CHECK_HAS(read_file("warnings", NULL), "--chunk is raised to 2");
    CHECK_HAS(read_file("resumed", NULL), "nothing to resume");
    CHECK(strcmp(read_file("queued", NULL), "751\n") == 0 && strcmp(read_file("queued_again", NULL), "751\n") == 0);
}

/* Several clusters need Slurm's database, so scripts stand in for its commands. They answer as its manual says. */
TEST(a_job_on_another_cluster_is_looked_for_there)
{
    need_slurm();
    write_job();
    write_text("bin/sbatch", "#!/bin/sh\necho \"$*\" >>submitted\necho '7;far'\n");
    write_text("bin/scontrol", "#!/bin/sh\necho 'MaxArraySize            = 3'\n");
    write_text("bin/squeue", "#!/bin/sh\ncase \"$*\" in *far*)\n"
                             "printf 'CLUSTER: far\\n0 SUSPENDED\\n1 REQUEUE_HOLD\\n2 PENDING\\n'; esac\n");
    write_text("session", "set -e\nchmod +x bin/*\nPATH=$PWD/bin:$PATH\n"
                          "SBATCH_CLUSTERS=near,far gesso farm submit " JOB "-o '#.png' -o a.mov --chunk 1 --job job\n"
                          "gesso farm resume job\n");
    CHECK_HAS(RUN("'%s' timeout 200 sh session", source_path("scripts/one-node-slurm")), "nothing to resume");
    CHECK_HAS(RUN("sed -n 1p submitted"), "--array 0-1 ");
    CHECK_HAS(RUN("sed -n '2,$p' submitted"), "--clusters far --dependency=singleton");
}

/* A report that is a pipe holds its task still once the first files are written, so the cancel finds it part-way. */
TEST(a_job_goes_through_slurm_is_cancelled_part_way_and_resumes)
{
    need_slurm();
    write_job();
    write_text("session",
               "set -e\n"
               "await() { while ! eval \"$1\"; do sleep 0.1; done; }\n"
               "job='50%j of $it'\n"
               "gesso farm submit " JOB "-o 'farm/##.png' -o farm/a.mov --chunk 6 --job \"$job\" --sbatch=--hold\n"
               "gesso farm status \"$job\" --json >held\n"
               "mkdir \"$job/reports\"; mkfifo \"$job/reports/1.jsonl\"\n"
               "scontrol release 1 2\n"
               ": >\"$job/reports/1.jsonl\"\n"
               "await '[ -e farm/07.png ]'\n"
               "scancel 1_1\n"
               "await '[ -z \"$(squeue -h)\" ]'\n"
               "rm \"$job/reports/1.jsonl\"; ls farm >halfway; touch --date=2001-01-01 farm/01.png\n"
               "gesso farm status \"$job\" --json >cancelled\n"
               "gesso farm resume \"$job\"\n"
               "scontrol release $(squeue -h -o %F)\n"
               "await '[ -z \"$(squeue -h)\" ]'\n"
               "gesso farm status \"$job\" --json >resumed\n");
    RUN("'%s' timeout 200 sh session", source_path("scripts/one-node-slurm"));
    CHECK_HAS(state(read_file("held", NULL), "state"), "waiting");
    CHECK(strstr(read_file("halfway", NULL), "07.png") && !strstr(read_file("halfway", NULL), "12.png"));
    CHECK_HAS(state(read_file("cancelled", NULL), "tasks/0/state"), "done");
    CHECK_HAS(state(read_file("cancelled", NULL), "tasks/1/state"), "unfinished");
    CHECK_HAS(state(read_file("resumed", NULL), "state"), "done");
    CHECK_HAS(RUN("date -r farm/01.png +%%Y"), "2001");
    check_outputs();
}
