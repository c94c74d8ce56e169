// Runs a grid one block or cluster at a time. Its threads take turns on fibers, and switch only at barriers.
#include <algorithm>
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
    uint3 index{};
    unsigned started = 0;
    size_t fibersInUse = 0;
    Barrier barrier;
    bool vote = false;
    std::vector<unsigned char> shared;
    std::vector<Warp> warps;
    std::vector<std::unique_ptr<Fiber>> fibers;
    Fiber* running = nullptr;

    Warp& warp() { return warps[running->thread / kWarp]; }
};

/// A launch without clusters has one block in it.
struct Cluster {
    const std::function<void()>* body = nullptr;
    unsigned threads = 0;  // of each block
    unsigned size = 0;
    Barrier barrier;
    std::array<Block, 8> blocks;
    void* scheduler = nullptr;
};

thread_local Cluster cluster;
thread_local Block* block;

void enter(Block& next) {
    block = &next;
    blockIdx = next.index;
    dynamicSharedBytes = next.shared.data();
}

void become(unsigned thread) {
    block->running->thread = thread;
    threadIdx = {thread % blockDim.x, thread / blockDim.x % blockDim.y, thread / blockDim.x / blockDim.y};
}

/// Runs one thread after another until one has to wait, so a kernel without barriers needs a single fiber.
void fiberMain() {
    while (block->started < cluster.threads) {
        become(block->started++);
        (*cluster.body)();
        for (Barrier* barrier : {&cluster.barrier, &block->barrier, &block->warp().barrier}) {
            --barrier->expected;
            barrier->openIfComplete();
        }
    }
    block->running->finished = true;
    switchStack(&block->running->resumeAt, cluster.scheduler);
}

void resume(Fiber& fiber) {
    block->running = &fiber;
    become(fiber.thread);
    switchStack(&cluster.scheduler, fiber.resumeAt);
}

void wait(Barrier& barrier) {
    Fiber& fiber = *block->running;
    fiber.barrier = &barrier;
    fiber.round = barrier.round;
    ++barrier.waiting;
    barrier.openIfComplete();
    if (fiber.round == barrier.round) switchStack(&fiber.resumeAt, cluster.scheduler);
}

/// Runs each thread to its first barrier.
void startBlock() {
    block->started = 0;
    block->barrier = {cluster.threads};
    std::fill(block->shared.begin(), block->shared.end(), kPoison);
    block->warps.assign((cluster.threads + kWarp - 1) / kWarp, {});
    for (unsigned thread = 0; thread < cluster.threads; ++thread) ++block->warps[thread / kWarp].barrier.expected;

    size_t& used = block->fibersInUse = 0;
    while (block->started < cluster.threads) {
        if (used == block->fibers.size()) block->fibers.push_back(std::make_unique<Fiber>());
        Fiber& fiber = *block->fibers[used++];
        constexpr int kSavedRegisters = 6;
        void** entry = fiber.stack.get() + Fiber::kStackWords - 2;
        *entry = reinterpret_cast<void*>(fiberMain);
        fiber.resumeAt = entry - kSavedRegisters;
        fiber.thread = block->started;
        fiber.finished = false;
        resume(fiber);
    }
}

/// Returns false if the threads wait at barriers that cannot open.
bool runCluster(uint3 first) {
    cluster.barrier = {cluster.size * cluster.threads};
    for (unsigned rank = 0; rank < cluster.size; ++rank) {
        cluster.blocks[rank].index = {first.x + rank, first.y, first.z};
        enter(cluster.blocks[rank]);
        startBlock();
    }
    for (bool progress = true; progress;) {
        progress = false;
        for (unsigned rank = 0; rank < cluster.size; ++rank) {
            enter(cluster.blocks[rank]);
            for (size_t index = 0; index < block->fibersInUse; ++index) {
                Fiber& fiber = *block->fibers[index];
                if (fiber.finished || fiber.round == fiber.barrier->round) continue;
                resume(fiber);
                progress = true;
            }
        }
    }
    return cluster.barrier.expected == 0;
}

const cudaLaunchAttribute* attributeOf(const cudaLaunchConfig_t& config, cudaLaunchAttributeID id) {
    const cudaLaunchAttribute* end = config.attrs + config.numAttrs;
    const auto* found =
        std::find_if(+config.attrs, config.attrs + config.numAttrs, [id](const auto& each) { return each.id == id; });
    return found == end ? nullptr : found;
}

cudaError_t runGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
    if (!isInCurrentContext(config.stream)) return cudaErrorInvalidResourceHandle;
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    cluster.body = &thread;
    cluster.threads = blockDim.x * blockDim.y * blockDim.z;
    if (cluster.threads == 0 || cluster.threads > 1024 || gridDim.x == 0 || gridDim.y == 0 || gridDim.z == 0 ||
        gridDim.y > 65535 || gridDim.z > 65535 || config.dynamicSmemBytes > size_t(kSharedBytesPerBlock)) {
        return cudaErrorInvalidConfiguration;
    }
    const cudaLaunchAttribute* clustering = attributeOf(config, cudaLaunchAttributeClusterDimension);
    cluster.size = clustering ? clustering->val.clusterDim.x : 1;
    if (cluster.size > cluster.blocks.size() || gridDim.x % cluster.size != 0) return cudaErrorInvalidClusterSize;
    for (unsigned rank = 0; rank < cluster.size; ++rank)  // anew, so that ASan knows its end
        cluster.blocks[rank].shared = std::vector<unsigned char>(config.dynamicSmemBytes);
    for (unsigned z = 0; z < gridDim.z; ++z) {
        for (unsigned y = 0; y < gridDim.y; ++y) {
            for (unsigned x = 0; x < gridDim.x; x += cluster.size) {
                if (!runCluster({x, y, z})) return cudaErrorLaunchFailure;
            }
        }
    }
    return cudaSuccess;
}

}  // namespace

void blockBarrier() { wait(block->barrier); }

bool blockVote(bool value) {
    block->vote |= value;
    blockBarrier();
    const bool any = block->vote;
    blockBarrier();
    block->vote = false;
    blockBarrier();
    return any;
}

void clusterBarrier() { wait(cluster.barrier); }

unsigned char* sharedBytesOf(unsigned rank) { return cluster.blocks.at(rank).shared.data(); }

void warpBarrier() { wait(block->warp().barrier); }

unsigned lane() { return block->running->thread % kWarp; }

const uint64_t* exchange(uint64_t value) {
    Warp& warp = block->warp();
    auto& offers = warp.offers[warp.barrier.round % 2];
    offers[lane()] = value;
    wait(warp.barrier);
    return offers.data();
}

}  // namespace emulator

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* /*kernel*/, void** arguments) {
    constexpr int kFirstToCaptureOverlap = 12030;
    if (emulator::attributeOf(*config, cudaLaunchAttributeProgrammaticStreamSerialization) &&
        emulator::isCapturing(config->stream) && emulator::driverVersion() < kFirstToCaptureOverlap) {
        return cudaErrorStreamCaptureUnsupported;
    }
    emulator::finishCopies();
    return emulator::runGrid(*config, *static_cast<std::function<void()>*>(arguments[0]));
}
