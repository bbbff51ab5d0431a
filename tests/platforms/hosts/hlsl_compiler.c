// hlsl_compiler LIBRARY ENTRY_POINT PROFILE [FLAG...]
//
// Compiles `shader.hlsl` to `bytecode` with the library of FXC or DXC, whichever it is given. Flags are for DXC.
#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>

#include "job.h"

// MinGW has no header for DXC. These are the starts of two of its interfaces; its blobs begin as FXC's do.
typedef struct DxcResult DxcResult;
struct DxcResult {
    const struct {
        void *unknown[3];
        HRESULT (*GetStatus)(DxcResult *, HRESULT *);
        HRESULT (*GetResult)(DxcResult *, ID3DBlob **);
        HRESULT (*GetErrorBuffer)(DxcResult *, ID3DBlob **);
    } *methods;
};

typedef struct {
    const void *text;
    size_t size;
    UINT encoding;
} DxcBuffer;

typedef struct DxcCompiler DxcCompiler;
struct DxcCompiler {
    const struct {
        void *unknown[3];
        HRESULT (*Compile)(DxcCompiler *, const DxcBuffer *, LPCWSTR *, UINT32, void *, REFIID, DxcResult **);
    } *methods;
};

typedef HRESULT (*DxcCreateInstance)(REFCLSID, REFIID, DxcCompiler **);

static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID OPERATION_RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

typedef struct {
    Bytes source;
    const char *entry_point, *profile;
    char **flags;
    int flag_count;
} Request;

typedef struct {
    HRESULT status;
    ID3DBlob *bytecode, *messages;
} Outcome;

static LPCWSTR widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    WCHAR *wide = allocate(length, sizeof(WCHAR));
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static Outcome with_fxc(pD3DCompile compile, Request request) {
    Outcome outcome = {0};
    outcome.status = compile(request.source.data, request.source.size, "shader.hlsl", NULL, NULL, request.entry_point,
                             request.profile, D3DCOMPILE_ENABLE_STRICTNESS, 0, &outcome.bytecode, &outcome.messages);
    return outcome;
}

static Outcome with_dxc(DxcCreateInstance create, Request request) {
    LPCWSTR *arguments = allocate(4 + request.flag_count, sizeof(LPCWSTR));
    UINT32 count = 0;
    arguments[count++] = L"-E";
    arguments[count++] = widen(request.entry_point);
    arguments[count++] = L"-T";
    arguments[count++] = widen(request.profile);
    for (int flag = 0; flag < request.flag_count; flag++) arguments[count++] = widen(request.flags[flag]);

    DxcCompiler *compiler;
    DxcResult *result;
    DxcBuffer source = {request.source.data, request.source.size, CP_UTF8};
    Outcome outcome = {0};
    CHECK(create(&COMPILER_CLASS, &COMPILER_3, &compiler));
    CHECK(compiler->methods->Compile(compiler, &source, arguments, count, NULL, &OPERATION_RESULT, &result));
    CHECK(result->methods->GetStatus(result, &outcome.status));
    CHECK(result->methods->GetErrorBuffer(result, &outcome.messages));
    if (SUCCEEDED(outcome.status)) CHECK(result->methods->GetResult(result, &outcome.bytecode));
    return outcome;
}

static Bytes contents(ID3DBlob *blob) {
    return (Bytes){ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)};
}

int main(int argc, char **argv) {
    if (argc < 4) fail("usage: hlsl_compiler LIBRARY ENTRY_POINT PROFILE [FLAG...]");
    HMODULE library = LoadLibraryA(argv[1]);
    if (!library) fail("couldn't load the compiler's library");
    void *fxc = GetProcAddress(library, "D3DCompile");
    void *dxc = GetProcAddress(library, "DxcCreateInstance");
    if (!fxc && !dxc) fail("the library is neither FXC nor DXC");

    Request request = {read_file("shader.hlsl"), argv[2], argv[3], argv + 4, argc - 4};
    Outcome outcome = fxc ? with_fxc(fxc, request) : with_dxc(dxc, request);
    if (outcome.messages) fwrite(contents(outcome.messages).data, 1, contents(outcome.messages).size, stderr);
    CHECK(outcome.status);
    Bytes bytecode = contents(outcome.bytecode);
    write_file("bytecode", &bytecode, 1);
    return 0;
}
