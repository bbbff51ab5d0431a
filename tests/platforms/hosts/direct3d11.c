// direct3d11 [--leave-bound]
//
// Does a job on Direct3D 11. With the flag, it doesn't unbind a pass's buffers before it binds the next one's.
#define COBJMACROS
#include <d3d11.h>
#include <stdbool.h>
#include <string.h>

#include "job.h"

typedef struct {
    ID3D11Buffer *buffer;
    ID3D11ShaderResourceView *readable;
    ID3D11UnorderedAccessView *writable;
} Buffer;

static ID3D11Device *device;
static ID3D11DeviceContext *context;

static Buffer constant_buffer(Bytes bytes) {
    Buffer made = {0};
    D3D11_BUFFER_DESC description = {.ByteWidth = bytes.size, .BindFlags = D3D11_BIND_CONSTANT_BUFFER};
    D3D11_SUBRESOURCE_DATA contents = {.pSysMem = bytes.data};
    CHECK(ID3D11Device_CreateBuffer(device, &description, &contents, &made.buffer));
    return made;
}

static Buffer raw_buffer(Bytes bytes) {
    Buffer made = {0};
    D3D11_BUFFER_DESC description = {
        .ByteWidth = bytes.size,
        .BindFlags = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS,
        .MiscFlags = D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS,
    };
    D3D11_SUBRESOURCE_DATA contents = {.pSysMem = bytes.data};
    CHECK(ID3D11Device_CreateBuffer(device, &description, &contents, &made.buffer));

    ID3D11Resource *resource = (ID3D11Resource *)made.buffer;
    D3D11_SHADER_RESOURCE_VIEW_DESC readable = {
        .Format = DXGI_FORMAT_R32_TYPELESS,
        .ViewDimension = D3D11_SRV_DIMENSION_BUFFEREX,
        .BufferEx = {.NumElements = bytes.size / 4, .Flags = D3D11_BUFFEREX_SRV_FLAG_RAW},
    };
    CHECK(ID3D11Device_CreateShaderResourceView(device, resource, &readable, &made.readable));
    D3D11_UNORDERED_ACCESS_VIEW_DESC writable = {
        .Format = DXGI_FORMAT_R32_TYPELESS,
        .ViewDimension = D3D11_UAV_DIMENSION_BUFFER,
        .Buffer = {.NumElements = bytes.size / 4, .Flags = D3D11_BUFFER_UAV_FLAG_RAW},
    };
    CHECK(ID3D11Device_CreateUnorderedAccessView(device, resource, &writable, &made.writable));
    return made;
}

static void bind_buffer(enum Access access, UINT slot, const Buffer *buffer) {
    if (access == ACCESS_READ) {
        ID3D11DeviceContext_CSSetShaderResources(context, slot, 1, &buffer->readable);
    } else if (access == ACCESS_WRITE) {
        ID3D11DeviceContext_CSSetUnorderedAccessViews(context, slot, 1, &buffer->writable, NULL);
    } else {
        ID3D11DeviceContext_CSSetConstantBuffers(context, slot, 1, &buffer->buffer);
    }
}

static void read_back(ID3D11Buffer *buffer, Bytes bytes) {
    ID3D11Buffer *staging;
    D3D11_BUFFER_DESC description = {
        .ByteWidth = bytes.size,
        .Usage = D3D11_USAGE_STAGING,
        .CPUAccessFlags = D3D11_CPU_ACCESS_READ,
    };
    CHECK(ID3D11Device_CreateBuffer(device, &description, NULL, &staging));
    ID3D11DeviceContext_CopyResource(context, (ID3D11Resource *)staging, (ID3D11Resource *)buffer);
    D3D11_MAPPED_SUBRESOURCE mapped;
    CHECK(ID3D11DeviceContext_Map(context, (ID3D11Resource *)staging, 0, D3D11_MAP_READ, 0, &mapped));
    memcpy(bytes.data, mapped.pData, bytes.size);
}

int main(int argc, char **argv) {
    bool unbinds = argc < 2 || strcmp(argv[1], "--leave-bound") != 0;
    Job job = read_job();
    D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    CHECK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, &level, 1, D3D11_SDK_VERSION, &device, NULL,
                            &context));

    ID3D11ComputeShader **shaders = allocate(job.entry_point_count, sizeof(ID3D11ComputeShader *));
    for (uint32_t entry_point = 0; entry_point < job.entry_point_count; entry_point++) {
        Bytes code = read_file(shader_path(entry_point));
        CHECK(ID3D11Device_CreateComputeShader(device, code.data, code.size, NULL, &shaders[entry_point]));
    }

    // A buffer is created when it is first bound, because that says what kind it is.
    Buffer *buffers = allocate(job.buffer_count, sizeof(Buffer));
    for (Dispatch *dispatch = job.dispatches; dispatch < job.dispatches + job.dispatch_count; dispatch++) {
        for (uint32_t binding = 0; binding < job.binding_count; binding++) {
            enum Access access = job.bindings[binding];
            uint32_t index = dispatch->buffers[binding];
            if (!buffers[index].buffer) {
                bool is_raw = access == ACCESS_READ || access == ACCESS_WRITE;
                buffers[index] = is_raw ? raw_buffer(job.buffers[index]) : constant_buffer(job.buffers[index]);
            }
            bind_buffer(access, binding, &buffers[index]);
        }
        ID3D11DeviceContext_CSSetShader(context, shaders[dispatch->entry_point], NULL, 0);
        ID3D11DeviceContext_Dispatch(context, dispatch->groups_x, dispatch->groups_y, 1);
        for (uint32_t binding = 0; unbinds && binding < job.binding_count; binding++) {
            bind_buffer(job.bindings[binding], binding, &(Buffer){0});
        }
    }

    for (uint32_t index = 0; index < job.buffer_count; index++) {
        if (buffers[index].writable) read_back(buffers[index].buffer, job.buffers[index]);
    }
    write_results(&job);
    return 0;
}
