/*
 * Makes a pipeline for each combination of state and render pass that a program is drawn with, and keeps it in the
 * program.
 */
#include "drw/vulkan/vk.h"

static VkPipelineShaderStageCreateInfo stage_of(const drw_program *program, drw_stage stage)
{
    static const VkShaderStageFlagBits bits[] = {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_GEOMETRY_BIT,
                                                 VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_COMPUTE_BIT};
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bits[stage],
                                             .module = program->modules[stage], .pName = "main"};
}

static VkPipelineColorBlendAttachmentState blending_of(const drw_program *program, const drw_draw *draw, uint32_t index)
{
    uint32_t state = draw->state;
    bool writes = !(state & DRW_NO_COLOR) && program->uses.outputs >> index & 1;
    VkColorComponentFlags rgba =
        VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT;
    VkBlendFactor source = VK_BLEND_FACTOR_ONE, destination = VK_BLEND_FACTOR_ONE;
    if (state & GESSO_BLEND_MULTIPLY) {
        source = VK_BLEND_FACTOR_DST_COLOR;
        destination = VK_BLEND_FACTOR_ZERO;
    } else if (state & GESSO_BLEND_OVER) {
        destination = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    }
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = state & DRW_BLENDS && !drw_format_is_integer(draw->target.colors[index]->format),
        .srcColorBlendFactor = source,
        .dstColorBlendFactor = destination,
        .colorBlendOp = VK_BLEND_OP_ADD,
        .srcAlphaBlendFactor = source,
        .dstAlphaBlendFactor = destination,
        .alphaBlendOp = VK_BLEND_OP_ADD,
        .colorWriteMask = writes ? rgba : 0};
}

/*
 * The attributes are those of vertex_input.glsl. A stream that the draw lacks is a blank buffer with a stride of zero.
 */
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
            input.sType, .vertexBindingDescriptionCount = G_N_ELEMENTS(streams), .pVertexBindingDescriptions = streams,
            .vertexAttributeDescriptionCount = G_N_ELEMENTS(attributes), .pVertexAttributeDescriptions = attributes};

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
        .cullMode = state & GESSO_CULL_FRONT ? VK_CULL_MODE_FRONT_BIT
                    : state & DRW_CULL_BACK  ? VK_CULL_MODE_BACK_BIT
                                             : VK_CULL_MODE_NONE,
        .frontFace = state & DRW_MIRRORED ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE, .lineWidth = 1};
    VkPipelineDepthStencilStateCreateInfo depth = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = (state & DRW_DEPTH_STATES) != 0,
        .depthWriteEnable = (state & GESSO_DEPTH_WRITE) != 0,
        .depthCompareOp = state & DRW_DEPTH_EQUAL    ? VK_COMPARE_OP_EQUAL
                          : state & GESSO_DEPTH_TEST ? VK_COMPARE_OP_GREATER_OR_EQUAL
                                                     : VK_COMPARE_OP_ALWAYS};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = state & DRW_LINE_LIST ? VK_PRIMITIVE_TOPOLOGY_LINE_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1, .scissorCount = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendStateCreateInfo blending = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = colors, .pAttachments = blends};
    VkPipelineDynamicStateCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
        .pDynamicStates = (const VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = stage_count,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = &depth,
                                         .pColorBlendState = &blending,
                                         .pDynamicState = &dynamic,
                                         .layout = program->layout,
                                         .renderPass = vk->drawing->pass};
    return vkCreateGraphicsPipelines(vk->device, vk->pipeline_cache, 1, &info, NULL, pipeline);
}

static VkResult make_compute(const vk_device *vk, const drw_program *program, VkPipeline *pipeline)
{
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = stage_of(program, DRW_COMPUTE), .layout = program->layout};
    return vkCreateComputePipelines(vk->device, vk->pipeline_cache, 1, &info, NULL, pipeline);
}

/* All that sets a program's pipelines apart. Its members have one size, so that it has no padding to be hashed. */
typedef struct {
    uint64_t pass, state, has_vertices, has_patches;
} pipeline_key;

VkPipeline vk_pipeline(vk_device *vk, const drw_program *program, const drw_draw *draw)
{
    pipeline_key wanted = {0};
    if (draw)
        wanted =
            (pipeline_key){(uint64_t)vk->drawing->pass, draw->state, draw->vertices != NULL, draw->patches != NULL};
    g_autoptr(GBytes) key = g_bytes_new(&wanted, sizeof wanted);
    VkPipeline *pipeline = g_hash_table_lookup(program->pipelines, key);
    if (!pipeline) {
        pipeline = g_new0(VkPipeline, 1);
        g_hash_table_insert(program->pipelines, g_steal_pointer(&key), pipeline);
    }
    if (!*pipeline)
        vk_track(vk, draw ? make_graphics(vk, program, draw, pipeline) : make_compute(vk, program, pipeline));
    return *pipeline;
}
