// Runs a grid one cluster at a time; most are a single block. Its threads take turns on fibers, and switch only at
// barriers.
#include <array>
#include <memory>
#include <vector>

#include "contexts.hpp"
#include "include/cuda_runtime.h"
#include "limits.hpp"

__thread uint3 threadIdx;
__thread uint3 blockIdx;
__thread uint3 blockDim;
__thread uint3 gridDim;
__thread unsigned char* dynamicSharedBytes;

// swapcontext makes a system call each time, and a test passes millions of barriers.
extern "C" void switchStack(void** save, void* resume);
asm(R"(.text
switchStack:
    pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
    ret)");

namespace emulator {
namespace {

constexpr unsigned kWarp = 32;

struct Barrier {
    unsigned expected = 0;
    unsigned waiting = 0;
    unsigned round = 0;

    void openIfComplete() {
        if (waiting < expected) return;
        waiting = 0;
        ++round;
    }
};

struct Warp {
    Barrier barrier;
    std::array<std::array<uint64_t, kWarp>, 2> offers{};  // two, so that a lane may run one exchange ahead
};

struct Fiber {
    static constexpr size_t kStackWords = 16 * 1024;
    std::unique_ptr<void* []> stack { new void*[kStackWords] };
    void* resumeAt = nullptr;
    unsigned thread = 0;
    const Barrier* barrier = nullptr;
    unsigned round = 0;
    bool finished = false;
};

struct Block {
    Barrier barrier;
    std::vector<unsigned char> shared;
};

struct Cluster {
    const std::function<void()>* body = nullptr;
    unsigned firstBlock = 0;
    unsigned blockThreads = 0;
    unsigned started = 0;
    Barrier barrier;
    std::vector<Block> blocks;
    std::vector<Warp> warps;
    std::vector<std::unique_ptr<Fiber>> fibers;
    Fiber* running = nullptr;
    void* scheduler = nullptr;

    unsigned threads() const { return blockThreads * unsigned(blocks.size()); }
    Block& block() { return blocks[running->thread / blockThreads]; }
    Warp& warp() { return warps[running->thread / kWarp]; }
};

thread_local Cluster cluster;

void become(unsigned thread) {
    cluster.running->thread = thread;
    blockIdx.x = cluster.firstBlock + thread / cluster.blockThreads;
    dynamicSharedBytes = cluster.block().shared.data();
    thread %= cluster.blockThreads;
    threadIdx = {thread % blockDim.x, thread / blockDim.x % blockDim.y, thread / blockDim.x / blockDim.y};
}

/// Runs one thread after another until one has to wait, so a kernel without barriers needs a single fiber.
void fiberMain() {
    while (cluster.started < cluster.threads()) {
        become(cluster.started++);
        (*cluster.body)();
        for (Barrier* barrier : {&cluster.barrier, &cluster.block().barrier, &cluster.warp().barrier}) {
            --barrier->expected;
            barrier->openIfComplete();
        }
    }
    cluster.running->finished = true;
    switchStack(&cluster.running->resumeAt, cluster.scheduler);
}

void resume(Fiber& fiber) {
    cluster.running = &fiber;
    become(fiber.thread);
    switchStack(&cluster.scheduler, fiber.resumeAt);
}

void wait(Barrier& barrier) {
    Fiber& fiber = *cluster.running;
    fiber.barrier = &barrier;
    fiber.round = barrier.round;
    ++barrier.waiting;
    barrier.openIfComplete();
    if (fiber.round == barrier.round) switchStack(&fiber.resumeAt, cluster.scheduler);
}

/// Returns false if the threads wait at barriers that cannot open.
bool runCluster() {
    cluster.started = 0;
    cluster.barrier = {cluster.threads()};
    for (Block& block : cluster.blocks) {
        block.barrier = {cluster.blockThreads};
        std::fill(block.shared.begin(), block.shared.end(), kPoison);
    }
    cluster.warps.assign((cluster.threads() + kWarp - 1) / kWarp, {});
    for (unsigned thread = 0; thread < cluster.threads(); ++thread) ++cluster.warps[thread / kWarp].barrier.expected;

    size_t used = 0;
    while (cluster.started < cluster.threads()) {
        if (used == cluster.fibers.size()) cluster.fibers.push_back(std::make_unique<Fiber>());
        Fiber& fiber = *cluster.fibers[used++];
        constexpr int kSavedRegisters = 6;
        void** entry = fiber.stack.get() + Fiber::kStackWords - 2;
        *entry = reinterpret_cast<void*>(fiberMain);
        fiber.resumeAt = entry - kSavedRegisters;
        fiber.thread = cluster.started;
        fiber.finished = false;
        resume(fiber);
    }
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t index = 0; index < used; ++index) {
            Fiber& fiber = *cluster.fibers[index];
            if (fiber.finished || fiber.round == fiber.barrier->round) continue;
            resume(fiber);
            progress = true;
        }
    }
    return cluster.barrier.expected == 0;
}

cudaError_t runGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
    if (!isInCurrentContext(config.stream)) return cudaErrorInvalidResourceHandle;
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    cluster.body = &thread;
    cluster.blockThreads = blockDim.x * blockDim.y * blockDim.z;
    const unsigned size = config.numAttrs == 2 ? config.attrs[1].val.clusterDim.x : 1;
    if (cluster.blockThreads == 0 || cluster.blockThreads > 1024 || gridDim.x % size != 0 || gridDim.x == 0 ||
        gridDim.y == 0 || gridDim.z == 0 || gridDim.y > 65535 || gridDim.z > 65535 ||
        config.dynamicSmemBytes > size_t(kSharedBytesPerBlock)) {
        return cudaErrorInvalidConfiguration;
    }
    cluster.blocks = std::vector<Block>(size, {{}, std::vector<unsigned char>(config.dynamicSmemBytes)});
    for (blockIdx.z = 0; blockIdx.z < gridDim.z; ++blockIdx.z) {
        for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
            for (cluster.firstBlock = 0; cluster.firstBlock < gridDim.x; cluster.firstBlock += size) {
                if (!runCluster()) return cudaErrorLaunchFailure;
            }
        }
    }
    return cudaSuccess;
}

}  // namespace

void blockBarrier() { wait(cluster.block().barrier); }

void clusterBarrier() { wait(cluster.barrier); }

void* inBlock(void* local, unsigned rank) {
    return cluster.blocks.at(rank).shared.data() + (static_cast<unsigned char*>(local) - dynamicSharedBytes);
}

void warpBarrier() { wait(cluster.warp().barrier); }

unsigned lane() { return cluster.running->thread % kWarp; }

const uint64_t* exchange(uint64_t value) {
    Warp& warp = cluster.warp();
    auto& offers = warp.offers[warp.barrier.round % 2];
    offers[lane()] = value;
    wait(warp.barrier);
    return offers.data();
}

}  // namespace emulator

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* /*kernel*/, void** arguments) {
    return emulator::runGrid(*config, *static_cast<std::function<void()>*>(arguments[0]));
}
