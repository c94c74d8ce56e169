// An NVTX tool, attached as Nsight is, that prints <name> where a range begins and </> where it ends.
#include <cstdio>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

namespace {

int push(nvtxDomainHandle_t, const nvtxEventAttributes_t* range) {
    return std::fprintf(stderr, "<%s>", range->message.ascii);
}

int pop(nvtxDomainHandle_t) { return std::fprintf(stderr, "</>"); }

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exportTable) {
    NvtxFunctionTable functions = nullptr;
    unsigned count = 0;
    static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &functions, &count);
    *functions[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
    *functions[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
    return 1;
}
