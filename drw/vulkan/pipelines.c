/* A program has a pipeline for each state and kind of target that it is drawn with. */
#include "drw/vulkan/vk.h"

static VkPipelineShaderStageCreateInfo stage_of(const drw_program *program, drw_stage stage)
{
    static const VkShaderStageFlagBits bits[] = {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_GEOMETRY_BIT,
                                                 VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_COMPUTE_BIT};
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bits[stage],
                                             program->modules[stage], "main"};
}

static VkPipelineColorBlendAttachmentState blending_of(const drw_program *program, const drw_draw *draw, uint32_t index)
{
    uint32_t state = draw->state;
    bool multiplies = state & GESSO_BLEND_MULTIPLY,
         writes = !(state & DRW_NO_COLOR) && program->uses.outputs >> index & 1;
    VkBlendFactor own = multiplies ? VK_BLEND_FACTOR_DST_COLOR : VK_BLEND_FACTOR_ONE,
                  old = multiplies                 ? VK_BLEND_FACTOR_ZERO
                        : state & GESSO_BLEND_OVER ? VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA
                                                   : VK_BLEND_FACTOR_ONE;
    return (VkPipelineColorBlendAttachmentState){state & DRW_BLENDS &&
                                                     !drw_format_is_integer(draw->target.colors[index]->format),
                                                 own,
                                                 old,
                                                 VK_BLEND_OP_ADD,
                                                 own,
                                                 old,
                                                 VK_BLEND_OP_ADD,
                                                 writes ? 0xF : 0};
}

/* A stream that the draw lacks is a blank buffer, in which it never advances. */
static VkResult make_graphics(const vk_device *vk, const drw_program *program, const drw_draw *draw,
                              VkPipeline *pipeline)
{
    static const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32A32_UINT},       {1, 1, VK_FORMAT_R8_UINT},
        {2, 2, VK_FORMAT_R32G32B32A32_SFLOAT},     {3, 2, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
        {4, 2, VK_FORMAT_R32G32B32A32_SFLOAT, 32}, {5, 2, VK_FORMAT_R32_UINT, offsetof(drw_placement, key)}};
    const VkVertexInputBindingDescription streams[] = {{0, draw->vertices ? sizeof(drw_vertex) : 0},
                                                       {1, draw->patches != NULL},
                                                       {2, sizeof(drw_placement), VK_VERTEX_INPUT_RATE_INSTANCE}};
    VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    if (program->uses.attributes)
        input = (VkPipelineVertexInputStateCreateInfo){
            input.sType, NULL, 0, G_N_ELEMENTS(streams), streams, G_N_ELEMENTS(attributes), attributes};

    uint32_t state = draw->state, stage_count = 0, colors = 0;
    VkPipelineShaderStageCreateInfo stages[DRW_STAGES];
    VkPipelineColorBlendAttachmentState blends[DRW_MAX_COLORS];
    for (drw_stage stage = 0; stage < DRW_COMPUTE; stage++)
        if (program->modules[stage])
            stages[stage_count++] = stage_of(program, stage);
    for (; colors < DRW_MAX_COLORS && draw->target.colors[colors]; colors++)
        blends[colors] = blending_of(program, draw, colors);

    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, NULL,
        VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, &provoking,
        .cullMode = state & DRW_CULL_BACK ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
        .frontFace = state & DRW_MIRRORED ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE, .lineWidth = 1};
    VkPipelineDepthStencilStateCreateInfo depth = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = (state & DRW_DEPTH_STATES) != 0,
        .depthWriteEnable = (state & GESSO_DEPTH_WRITE) != 0,
        .depthCompareOp = state & DRW_DEPTH_EQUAL    ? VK_COMPARE_OP_EQUAL
                          : state & GESSO_DEPTH_TEST ? VK_COMPARE_OP_GREATER_OR_EQUAL
                                                     : VK_COMPARE_OP_ALWAYS};
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                       .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1, .scissorCount = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendStateCreateInfo blending = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = colors, blends};
    VkPipelineDynamicStateCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
        (const VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         NULL,
                                         0,
                                         stage_count,
                                         stages,
                                         &input,
                                         &assembly,
                                         NULL,
                                         &viewport,
                                         &raster,
                                         &samples,
                                         &depth,
                                         &blending,
                                         &dynamic,
                                         program->layout,
                                         vk->drawing->pass};
    return vkCreateGraphicsPipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

VkPipeline vk_pipeline(vk_device *vk, const drw_program *program, const drw_draw *draw)
{
    const uint64_t facts[] = {draw ? (uint64_t)vk->drawing->pass : 0,
                              draw ? (uint64_t)draw->state << 2 | (draw->vertices ? 2 : 0) | (draw->patches ? 1 : 0)
                                   : 0};
    g_autoptr(GBytes) key = g_bytes_new(facts, sizeof facts);
    VkPipeline *pipeline = g_hash_table_lookup(program->pipelines, key);
    if (!pipeline)
        g_hash_table_insert(program->pipelines, g_steal_pointer(&key), pipeline = g_new0(VkPipeline, 1));
    VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = stage_of(program, DRW_COMPUTE), program->layout};
    if (!*pipeline)
        vk_succeeded(vk, draw ? make_graphics(vk, program, draw, pipeline)
                         : vkCreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &compute, NULL, pipeline));
    return *pipeline;
}
