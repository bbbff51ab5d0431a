// A kernel's Vulkan pipelines and scratch.
#pragma once

#include "vulkan_device.h"

// The buffer that stands in for empty slices holds any one element.
#define SCANGEN_VK_EMPTY_BYTES 256

typedef struct scangen_vk_pipeline {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} scangen_vk_pipeline;

typedef struct scangen_vk_scratch {
    VkBuffer buffer;
    // It has the first of these from us, or the second from the caller.
    VkDeviceMemory memory;
    void *allocation;
    scangen_slice slice;
} scangen_vk_scratch;

typedef struct scangen_vk_kernel {
    scangen_owner owner;
    scangen_vk_device device;
    scangen_vk_functions vk;
    scangen_vk_pipeline pipelines[SCANGEN_MAX_ENTRY_POINTS];
    // After the variant's own comes the one for empty slices.
    scangen_vk_scratch scratch[SCANGEN_MAX_BUFFERS];
} scangen_vk_kernel;

// Calls a function of the device that creates something. Vulkan may leave anything in that if it fails.
#define SCANGEN_VK_CREATE(kernel, function, made, ...) \
    do { \
        VkResult scangen_result = (kernel)->vk.function((kernel)->device.device, __VA_ARGS__, \
                                                        (kernel)->device.allocation_callbacks, &(made)); \
        if (scangen_result != VK_SUCCESS) (made) = VK_NULL_HANDLE; \
        SCANGEN_TRY(scangen_vk_check(&(kernel)->owner.kernel, "vk" #function, scangen_result)); \
    } while (0)

static inline VkDescriptorType scangen_vk_descriptor_type(scangen_access access) {
    return access == SCANGEN_UNIFORM ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static inline scangen_status scangen_vk_create_layout(scangen_vk_kernel *kernel, const scangen_entry_point *entry,
                                                      scangen_vk_pipeline *made) {
    SCANGEN_VK_STRUCT(VkPipelineLayoutCreateInfo, layout, PIPELINE_LAYOUT_CREATE_INFO);
    if (!kernel->owner.kernel.description->takes_addresses) {
        VkDescriptorSetLayoutBinding bindings[SCANGEN_MAX_BUFFERS];
        for (uint32_t at = 0; at < entry->binding_count; at++) {
            VkDescriptorType type = scangen_vk_descriptor_type(entry->bindings[at].access);
            VkDescriptorSetLayoutBinding binding = {entry->bindings[at].number, type, 1, VK_SHADER_STAGE_COMPUTE_BIT,
                                                    NULL};
            bindings[at] = binding;
        }
        SCANGEN_VK_STRUCT(VkDescriptorSetLayoutCreateInfo, set, DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
        set.bindingCount = entry->binding_count;
        set.pBindings = bindings;
        SCANGEN_VK_CREATE(kernel, CreateDescriptorSetLayout, made->set_layout, &set);
        layout.setLayoutCount = 1;
        layout.pSetLayouts = &made->set_layout;
    }
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, entry->push_constant_bytes};
    layout.pushConstantRangeCount = range.size > 0;
    layout.pPushConstantRanges = &range;
    SCANGEN_VK_CREATE(kernel, CreatePipelineLayout, made->layout, &layout);
    return SCANGEN_OK;
}

static inline scangen_status scangen_vk_create_pipeline(scangen_vk_kernel *kernel, const scangen_entry_point *entry,
                                                        VkShaderModule shader, scangen_vk_pipeline *made) {
    SCANGEN_TRY(scangen_vk_create_layout(kernel, entry, made));
    SCANGEN_VK_STRUCT(VkComputePipelineCreateInfo, info, COMPUTE_PIPELINE_CREATE_INFO);
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    if (kernel->device.has_subgroup_size_control) {
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT;
    }
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.module = shader;
    info.stage.pName = entry->name;
    info.layout = made->layout;
    SCANGEN_VK_CREATE(kernel, CreateComputePipelines, made->pipeline, kernel->device.pipeline_cache, 1, &info);
    return SCANGEN_OK;
}

static inline scangen_status scangen_vk_create_entry_point(scangen_vk_kernel *kernel, const scangen_shader *spirv,
                                                           uint32_t position) {
    const scangen_entry_point *entry = &kernel->owner.kernel.variant->entry_points[position];
    SCANGEN_VK_STRUCT(VkShaderModuleCreateInfo, info, SHADER_MODULE_CREATE_INFO);
    info.codeSize = spirv[entry->shader].bytes;
    info.pCode = (const uint32_t *)spirv[entry->shader].code;
    VkShaderModule shader = VK_NULL_HANDLE;
    SCANGEN_VK_CREATE(kernel, CreateShaderModule, shader, &info);
    scangen_status status = scangen_vk_create_pipeline(kernel, entry, shader, &kernel->pipelines[position]);
    kernel->vk.DestroyShaderModule(kernel->device.device, shader, kernel->device.allocation_callbacks);
    return status;
}

// Vulkan lists the faster of two kinds of memory first.
static inline uint32_t scangen_vk_memory_type(const scangen_vk_kernel *kernel, uint32_t allowed) {
    VkPhysicalDeviceMemoryProperties properties;
    kernel->vk.GetPhysicalDeviceMemoryProperties(kernel->device.physical_device, &properties);
    uint32_t fallback = SCANGEN_NONE;
    for (uint32_t type = 0; type < properties.memoryTypeCount; type++) {
        if (!(allowed & (1U << type))) continue;
        if (properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) return type;
        if (fallback == SCANGEN_NONE) fallback = type;
    }
    return fallback;
}

static inline scangen_status scangen_vk_create_buffer(scangen_vk_kernel *kernel, const VkBufferCreateInfo *info,
                                                      scangen_vk_scratch *made) {
    const scangen_vk_device *device = &kernel->device;
    if (device->create_buffer) {
        VkResult result = device->create_buffer(device->buffer_user, info, &made->buffer, &made->allocation);
        if (result != VK_SUCCESS) made->buffer = VK_NULL_HANDLE;
        return scangen_vk_check(&kernel->owner.kernel, "create_buffer", result);
    }
    SCANGEN_VK_CREATE(kernel, CreateBuffer, made->buffer, info);
    VkMemoryRequirements requirements;
    kernel->vk.GetBufferMemoryRequirements(device->device, made->buffer, &requirements);
    SCANGEN_VK_STRUCT(VkMemoryAllocateFlagsInfo, flags, MEMORY_ALLOCATE_FLAGS_INFO);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    SCANGEN_VK_STRUCT(VkMemoryAllocateInfo, memory, MEMORY_ALLOCATE_INFO);
    memory.pNext = kernel->owner.kernel.description->takes_addresses ? &flags : NULL;
    memory.allocationSize = requirements.size;
    memory.memoryTypeIndex = scangen_vk_memory_type(kernel, requirements.memoryTypeBits);
    SCANGEN_VK_CREATE(kernel, AllocateMemory, made->memory, &memory);
    VkResult result = kernel->vk.BindBufferMemory(device->device, made->buffer, made->memory, 0);
    return scangen_vk_check(&kernel->owner.kernel, "vkBindBufferMemory", result);
}

static inline scangen_status scangen_vk_create_scratch(scangen_vk_kernel *kernel, uint64_t bytes,
                                                       scangen_vk_scratch *made) {
    bool takes_addresses = kernel->owner.kernel.description->takes_addresses;
    bytes = scangen_max(bytes, 4);
    SCANGEN_VK_STRUCT(VkBufferCreateInfo, info, BUFFER_CREATE_INFO);
    info.size = bytes;
    info.usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    if (takes_addresses) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    SCANGEN_TRY(scangen_vk_create_buffer(kernel, &info, made));
    made->slice = scangen_vk_slice(made->buffer, 0, bytes);
    if (!takes_addresses) return SCANGEN_OK;
    SCANGEN_VK_STRUCT(VkBufferDeviceAddressInfo, address, BUFFER_DEVICE_ADDRESS_INFO);
    address.buffer = made->buffer;
    made->slice = scangen_vk_address(kernel->vk.GetBufferDeviceAddress(kernel->device.device, &address), bytes);
    return scangen_check_slice(&kernel->owner.kernel, "scratch", made->slice, 0, SCANGEN_ADDRESS_ALIGNMENT);
}

static inline scangen_status scangen_vk_create_objects(scangen_vk_kernel *kernel, const scangen_shader *spirv) {
    const scangen_kernel *core = &kernel->owner.kernel;
    for (uint32_t at = 0; at < core->variant->entry_point_count; at++) {
        SCANGEN_TRY(scangen_vk_create_entry_point(kernel, spirv, at));
    }
    for (uint32_t at = 0; at < core->variant->scratch_count; at++) {
        SCANGEN_TRY(scangen_vk_create_scratch(kernel, scangen_scratch_bytes(core, at), &kernel->scratch[at]));
    }
    return scangen_vk_create_scratch(kernel, SCANGEN_VK_EMPTY_BYTES, &kernel->scratch[core->variant->scratch_count]);
}

static inline void scangen_vk_destroy_objects(scangen_vk_kernel *kernel) {
    const scangen_variant *variant = kernel->owner.kernel.variant;
    const VkAllocationCallbacks *callbacks = kernel->device.allocation_callbacks;
    VkDevice device = kernel->device.device;
    for (uint32_t at = 0; at < variant->entry_point_count; at++) {
        kernel->vk.DestroyPipeline(device, kernel->pipelines[at].pipeline, callbacks);
        kernel->vk.DestroyPipelineLayout(device, kernel->pipelines[at].layout, callbacks);
        kernel->vk.DestroyDescriptorSetLayout(device, kernel->pipelines[at].set_layout, callbacks);
    }
    for (uint32_t at = 0; at <= variant->scratch_count && kernel->scratch[at].buffer; at++) {
        const scangen_vk_scratch *scratch = &kernel->scratch[at];
        if (kernel->device.destroy_buffer) {
            kernel->device.destroy_buffer(kernel->device.buffer_user, scratch->buffer, scratch->allocation);
        } else {
            kernel->vk.DestroyBuffer(device, scratch->buffer, callbacks);
            kernel->vk.FreeMemory(device, scratch->memory, callbacks);
        }
    }
}

// Makes what the first stages wrote visible to the second, and holds those back until the first are done.
static inline void scangen_vk_barrier(const scangen_vk_kernel *kernel, VkCommandBuffer commands,
                                      VkPipelineStageFlags first, VkPipelineStageFlags second) {
    SCANGEN_VK_STRUCT(VkMemoryBarrier, barrier, MEMORY_BARRIER);
    if (first & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) barrier.srcAccessMask |= VK_ACCESS_SHADER_WRITE_BIT;
    if (first & VK_PIPELINE_STAGE_TRANSFER_BIT) barrier.srcAccessMask |= VK_ACCESS_TRANSFER_WRITE_BIT;
    if (second & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) {
        barrier.dstAccessMask |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT;
    }
    if (second & VK_PIPELINE_STAGE_TRANSFER_BIT) barrier.dstAccessMask |= VK_ACCESS_TRANSFER_WRITE_BIT;
    if (second & VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT) barrier.dstAccessMask |= VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
    kernel->vk.CmdPipelineBarrier(commands, first, second, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static inline scangen_status scangen_vk_create(const scangen_vk_device *device, VkCommandBuffer commands,
                                               const scangen_description *description, const scangen_shader *spirv,
                                               uint32_t capacity, scangen_vk_kernel **created) {
    *created = NULL;
    if (!device) return SCANGEN_INVALID_ARGUMENT;
    scangen_owner owner;
    scangen_start_owner(&owner, description, device->allocator, device->reporter);
    if (!device->instance || !device->physical_device || !device->device || !device->get_instance_proc_addr ||
        !commands) {
        return SCANGEN_FAIL(&owner.kernel, SCANGEN_INVALID_ARGUMENT,
                            "it needs an instance, both devices, a loader and a command buffer");
    }
    if (!device->create_buffer != !device->destroy_buffer) {
        return SCANGEN_FAIL(&owner.kernel, SCANGEN_INVALID_ARGUMENT, "`create_buffer` goes with `destroy_buffer`");
    }
    scangen_vk_functions vk;
    memset(&vk, 0, sizeof vk);
    SCANGEN_TRY(scangen_vk_load(&owner.kernel, device, &vk));
    SCANGEN_TRY(scangen_vk_choose(&owner.kernel, device, &vk, capacity));

    void *memory = NULL;
    SCANGEN_TRY(scangen_allocate(&owner, sizeof(scangen_vk_kernel), &memory));
    scangen_vk_kernel *kernel = (scangen_vk_kernel *)memory;
    kernel->owner = owner;
    kernel->device = *device;
    kernel->vk = vk;
    scangen_status status = scangen_vk_create_objects(kernel, spirv);
    if (status != SCANGEN_OK) {
        scangen_vk_destroy_objects(kernel);
        scangen_release(owner.allocator, kernel);
        return status;
    }
    for (uint32_t at = 0; at <= owner.kernel.variant->scratch_count; at++) {
        vk.CmdFillBuffer(commands, kernel->scratch[at].buffer, 0, VK_WHOLE_SIZE, 0);
    }
    scangen_vk_barrier(kernel, commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    *created = kernel;
    return SCANGEN_OK;
}
