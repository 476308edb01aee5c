/*
 * Compiles GLSL to SPIR-V through shaderc, and makes a program's pipeline layout from the bindings that the SPIR-V
 * declares.
 */
#include "drw/vulkan/vk.h"

#include <string.h>

static bool compile(vk_device *vk, drw_program *program, drw_stage stage, const char *source, char **log)
{
    static const shaderc_shader_kind kinds[] = {shaderc_vertex_shader, shaderc_geometry_shader, shaderc_fragment_shader,
                                                shaderc_compute_shader};
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
    shaderc_compile_options_set_auto_map_locations(options, true);
    shaderc_compile_options_set_binding_base(options, shaderc_uniform_kind_buffer, VK_FIRST_BLOCK);
    shaderc_compile_options_set_binding_base(options, shaderc_uniform_kind_storage_buffer, VK_FIRST_BUFFER);
    shaderc_compile_options_set_binding_base(options, shaderc_uniform_kind_image, VK_FIRST_STORAGE);
    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(vk->compiler, source, strlen(source), kinds[stage], "0", "main", options);
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = shaderc_result_get_length(result),
                                     .pCode = (const void *)shaderc_result_get_bytes(result)};
    bool ok = shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success;
    if (ok) {
        vk_read_interface(info.pCode, info.codeSize / sizeof *info.pCode, stage, &program->uses);
        vk_track(vk, vkCreateShaderModule(vk->device, &info, NULL, &program->modules[stage]));
    } else {
        *log = g_strdup(shaderc_result_get_error_message(result));
    }
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    return ok;
}

VkDescriptorType vk_descriptor_type(const vk_interface *uses, unsigned binding)
{
    return binding >= VK_FIRST_STORAGE          ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
           : binding >= VK_FIRST_BUFFER         ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
           : binding >= VK_FIRST_BLOCK          ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
           : uses->texel_buffers >> binding & 1 ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                                                : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

/* Vulkan does not report a program that has too many samplers, so this does. */
static bool check_samplers(const vk_device *vk, const drw_program *program, char **log)
{
    int count = __builtin_popcountll(program->uses.bindings & ((UINT64_C(1) << DRW_MAX_SAMPLERS) - 1));
    if (count > vk->base.max_samplers)
        *log = g_strdup_printf("it reads %d textures", count);
    return count <= vk->base.max_samplers;
}

static void make_layout(vk_device *vk, drw_program *program)
{
    VkDescriptorSetLayoutBinding bindings[VK_BINDINGS];
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (uint32_t i = 0; i < VK_BINDINGS; i++)
        if (program->uses.bindings >> i & 1)
            bindings[set.bindingCount++] = (VkDescriptorSetLayoutBinding){
                i, vk_descriptor_type(&program->uses, i), 1,
                program->modules[DRW_COMPUTE] ? VK_SHADER_STAGE_COMPUTE_BIT : VK_SHADER_STAGE_ALL_GRAPHICS};
    if (vk->failure || !vk_track(vk, vkCreateDescriptorSetLayout(vk->device, &set, NULL, &program->set_layout)))
        return;
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &program->set_layout};
    vk_track(vk, vkCreatePipelineLayout(vk->device, &layout, NULL, &program->layout));
}

drw_program *vk_program_new(drw_device *device, const char *const sources[DRW_STAGES], char **log)
{
    drw_program *program = g_new0(drw_program, 1);
    program->pipelines = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    bool ok = true;
    for (drw_stage stage = 0; ok && stage < DRW_STAGES; stage++)
        ok = !sources[stage] || compile((vk_device *)device, program, stage, sources[stage], log);
    ok = ok && check_samplers((vk_device *)device, program, log);
    if (ok)
        make_layout((vk_device *)device, program);
    if (program->layout)
        return program;
    if (ok)
        *log = g_strdup("the device has run out of memory, or has failed");
    vk_program_free(device, program);
    return NULL;
}

static void destroy_pipeline(void *key G_GNUC_UNUSED, void *pipeline, void *vk)
{
    vkDestroyPipeline(((vk_device *)vk)->device, *(VkPipeline *)pipeline, NULL);
}

void vk_program_free(drw_device *device, drw_program *program)
{
    const vk_device *vk = (const vk_device *)device;
    vk_finish(device);
    g_hash_table_foreach(program->pipelines, destroy_pipeline, device);
    g_hash_table_unref(program->pipelines);
    vkDestroyPipelineLayout(vk->device, program->layout, NULL);
    vkDestroyDescriptorSetLayout(vk->device, program->set_layout, NULL);
    for (int stage = 0; stage < DRW_STAGES; stage++)
        vkDestroyShaderModule(vk->device, program->modules[stage], NULL);
    g_free(program);
}
