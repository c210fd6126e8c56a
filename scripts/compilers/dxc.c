// A Windows program that compiles HLSL with Microsoft's dxcompiler.dll, which must lie beside it.
//
//     dxc.exe FILE
//
// For each line of its input, it reads FILE again, compiles it and prints `{}`. At a shader that does
// not compile, it prints DXC's message and ends.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

// MinGW has no dxcapi.h, so these are the parts of that header that are needed.
static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

typedef struct { const char *text; size_t size; UINT encoding; } Source;

// A COM object starts with a pointer to its table of methods, and each table starts with IUnknown's.
typedef struct {
    IUnknownVtbl unknown;
    const char *(*text)(void *self);
    size_t (*size)(void *self);
} *Blob;

typedef struct {
    IUnknownVtbl unknown;
    HRESULT (*status)(void *self, HRESULT *status);
    HRESULT (*code)(void *self, Blob **code);
    HRESULT (*errors)(void *self, Blob **errors);
} *Result;

typedef struct {
    IUnknownVtbl unknown;
    HRESULT (*compile)(void *self, const Source *, LPCWSTR *arguments, UINT count, void *includes, const GUID *, Result **);
} *Compiler;

typedef HRESULT (*CreateInstance)(const GUID *class, const GUID *wanted, Compiler **);

// These are wgpu's, with the first shader model that has `f16`.
static LPCWSTR ARGUMENTS[] = {
    L"-E", L"main", L"-T", L"cs_6_2", L"-HV", L"2018", L"-no-warnings", L"-Ges", L"-enable-16bit-types",
};

static void require(BOOL holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "%s\n", complaint);
        exit(1);
    }
}

static void compile(Compiler *compiler, const char *path) {
    static char text[1 << 24];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open the shader");
    Source source = {text, fread(text, 1, sizeof text, file), CP_UTF8};
    require(feof(file), "the shader is too long");
    fclose(file);

    Result *result;
    HRESULT status = (*compiler)->compile(compiler, &source, ARGUMENTS, ARRAYSIZE(ARGUMENTS), NULL, &RESULT, &result);
    require(SUCCEEDED(status) && SUCCEEDED((*result)->status(result, &status)), "DXC gave no result");
    Blob *errors;
    if (FAILED(status) && SUCCEEDED((*result)->errors(result, &errors))) {
        fwrite((*errors)->text(errors), 1, (*errors)->size(errors), stderr);
    }
    require(SUCCEEDED(status), "DXC refused the shader");
    (*result)->unknown.Release((IUnknown *)result);
}

int main(int count, char **arguments) {
    require(count == 2, "usage: dxc.exe FILE");
    CreateInstance create = (void *)GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
    Compiler *compiler;
    require(create && SUCCEEDED(create(&COMPILER_CLASS, &COMPILER_3, &compiler)), "cannot load dxcompiler.dll");
    for (int letter; (letter = getchar()) != EOF;) {
        if (letter == '\n') {
            compile(compiler, arguments[1]);
            puts("{}");
            fflush(stdout);
        }
    }
}
