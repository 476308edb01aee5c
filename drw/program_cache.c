#include "drw/program_cache.h"

#include <string.h>

/* The lengths keep apart programs that divide the same text differently among their stages. */
digest drw_program_digest(const char *const sources[DRW_STAGES])
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (drw_stage stage = 0; stage < DRW_STAGES; stage++) {
        const char *source = sources[stage] ? sources[stage] : "";
        g_string_append_printf(all, "%zu:", strlen(source));
        g_string_append(all, source);
    }
    return digest_printf("%s", all->str);
}

static drw_program *find(const drw_device *device, digest key)
{
    return device->programs ? g_hash_table_lookup(device->programs, key.text) : NULL;
}

drw_program *drw_program_get(drw_device *device, const char *const sources[DRW_STAGES], char **log)
{
    digest key = drw_program_digest(sources);
    drw_program *program = find(device, key);
    if (program)
        return program;
    program = device->backend->program_new(device, sources, log);
    if (!program)
        return NULL;
    if (!device->programs)
        device->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(device->programs, g_strdup(key.text), program);
    return program;
}

void drw_program_expect(drw_device *device, const char *const sources[DRW_STAGES])
{
    if (device->backend->program_expect && !find(device, drw_program_digest(sources)))
        device->backend->program_expect(device, sources);
}

void drw_programs_trim(drw_device *device)
{
    if (device->programs && g_hash_table_size(device->programs) > DRW_KEPT_PROGRAMS)
        drw_device_free_programs(device);
}
