/*
 * Exports a farm job as a template of Open Job Description, revision 2023-09. The template holds no free text from the
 * user, because a scheduler would expand any {{...}} in it.
 */
#include "cli/farm/farm.h"

static json_t *step(const char *name, unsigned first, unsigned last)
{
    return json_pack("{ss s{s[{ss ss so}]} s{s{s{ss s[ssssss] s{ss}}}}}", "name", name, "parameterSpace",
                     "taskParameterDefinitions", "name", "Task", "type", "INT", "range",
                     first < last ? json_sprintf("%u-%u", first, last) : json_sprintf("%u", first), "script", "actions",
                     "onRun", "command", "{{Param.Gesso}}", "args", "farm", "run", "{{Param.Folder}}",
                     "{{Task.Param.Task}}", "--progress", "openjd", "cancelation", "mode", "NOTIFY_THEN_TERMINATE");
}

bool openjd_export(const farm *self)
{
    json_t *steps = json_pack("[o]", step("Render", 0, self->tasks - 1));
    if (self->has_finish) {
        json_t *finish = step("Finish", self->tasks, self->tasks);
        json_object_set_new(finish, "dependencies", json_pack("[{ss}]", "dependsOn", "Render"));
        json_array_append_new(steps, finish);
    }
    g_autofree char *name =
        g_strcanon(g_path_get_basename(self->folder), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-. ", '_');
    json_t *parameters =
        json_pack("[{ss ss ss ss ss ss} {ss ss ss ss}]", "name", "Folder", "type", "PATH", "objectType", "DIRECTORY",
                  "dataFlow", "INOUT", "default", ".", "description", "The job's folder", "name", "Gesso", "type",
                  "STRING", "default", "gesso", "description", "The program, on the nodes");
    if (!farm_write_json(self, "template.json",
                         json_pack("{ss so so so}", "specificationVersion", "jobtemplate-2023-09", "name",
                                   json_sprintf("Gesso %.100s", name), "parameterDefinitions", parameters, "steps",
                                   steps)))
        return false;
    terminal_print("%s/template.json\n", self->folder);
    return true;
}
