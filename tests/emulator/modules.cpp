// Loads and launches what nvrtc.cpp compiles: a shared object, after its size and a colon.
#include <cstdlib>
#include <functional>
#include <map>

#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "contexts.hpp"

#ifndef NVRTC  // the path of the stand-in
#define NVRTC ""
#endif

/// A kernel's handle is its module's.
struct CUmod_st {
    unsigned long long context;
    int file;  ///< Open for as long as the object is, whose name it gives.
    void* object;
    void (*entry)(void** arguments);
};

namespace emulator {
namespace {

/// The host's compiler takes seconds for a kernel, so only tests that ask for that get it.
const int kDefaults =
    setenv("GPUPROC_NVRTC", NVRTC, 0) + setenv("GPUPROC_SPECIALIZE", "never", 0) + setenv("GPUPROC_CACHE_DIR", "", 0);

CUresult load(CUmodule* module, const char* code) {
    char* colon = nullptr;
    const long size = std::strtol(code, &colon, 10);
    if (*colon != ':') return CUDA_ERROR_INVALID_IMAGE;
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    if (write(file, colon + 1, size) != size) return CUDA_ERROR_OUT_OF_MEMORY;
    void* object = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
    if (!object) return CUDA_ERROR_INVALID_IMAGE;
    *module =
        new CUmod_st{runtimeContext().id, file, object, reinterpret_cast<void (*)(void**)>(dlsym(object, "entry"))};
    return CUDA_SUCCESS;
}

CUresult unload(CUmodule module) {
    dlclose(module->object);
    close(module->file);
    delete module;
    return CUDA_SUCCESS;
}

CUresult findKernel(CUmodule* kernel, CUmodule module, const char* /*name*/) {
    *kernel = module;
    return CUDA_SUCCESS;
}

CUresult launch(const CUlaunchConfig* given, CUmodule kernel, void** arguments, void** /*extra*/) {
    if (kernel->context != runtimeContext().id) return CUDA_ERROR_INVALID_HANDLE;
    const cudaLaunchConfig_t config{{given->gridDimX, given->gridDimY, given->gridDimZ},
                                    {given->blockDimX, given->blockDimY, given->blockDimZ},
                                    given->sharedMemBytes,
                                    given->hStream,
                                    reinterpret_cast<cudaLaunchAttribute*>(given->attrs),  // of the same layout
                                    given->numAttrs};
    std::function<void()> thread = [&] { kernel->entry(arguments); };
    void* onlyArgument = &thread;
    return CUresult(cudaLaunchKernelExC(&config, kernel, &onlyArgument));
}

}  // namespace

void* moduleCall(const std::string& name) {
    const std::map<std::string, void*> calls{
        {"cuModuleLoadData", addressOf(load)},
        {"cuModuleUnload", addressOf(unload)},
        {"cuModuleGetFunction", addressOf(findKernel)},
        {"cuFuncSetAttribute", addressOf([](CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; })},
        {"cuLaunchKernelEx", addressOf(launch)}};
    return calls.at(name);
}

}  // namespace emulator
