#include "core/plans.hpp"

#include <algorithm>
#include <list>

#include "core/errors.hpp"

namespace cv::gpuproc {
namespace {

/// The plans that nobody is using. One that is lent out is not in here, so it is never evicted.
class PlanCache {
public:
    struct Entry {
        Site site;  // only its context counts
        std::string key;
        std::unique_ptr<PlanSlot> slot;
        size_t bytes = 0;
    };
    /// Entries move between lists without allocating, so that giving one back cannot fail.
    using Entries = std::list<Entry>;

    /// Never destroyed: CUDA may be gone by the time that static objects are.
    static PlanCache& instance() {
        static PlanCache& cache = *new PlanCache;
        return cache;
    }

    /// Returns one entry or none.
    Entries take(const Site& site, const std::string& key) {
        const std::lock_guard lock(mutex_);
        const auto found = std::find_if(idle_.begin(), idle_.end(), [&](const Entry& entry) {
            return entry.site.context == site.context && entry.key == key && entry.slot->isFreeFor(site);
        });
        Entries taken;
        if (found != idle_.end()) taken.splice(taken.begin(), idle_, found);
        return taken;
    }

    void giveBack(Entries& entries) noexcept {
        Entries evicted;  // destroyed after the lock is released, since that waits for the GPU
        const std::lock_guard lock(mutex_);
        const int device = entries.front().site.device();
        idle_.splice(idle_.begin(), entries);
        evict(device, limit_, evicted);
    }

    void shrink(size_t bytes) {
        Entries evicted;
        const std::lock_guard lock(mutex_);
        std::vector<int> devices;
        for (const Entry& entry : idle_) devices.push_back(entry.site.device());
        for (const int device : devices) evict(device, bytes, evicted);
    }

    /// Drops the plans of contexts that have been destroyed.
    void dropOrphans() {
        Entries orphans;
        const std::lock_guard lock(mutex_);
        for (auto next = idle_.begin(); next != idle_.end();) {
            const auto entry = next++;
            if (entry->site.onGpu() && !entry->site.context->isAlive()) orphans.splice(orphans.end(), idle_, entry);
        }
    }

    void setLimit(size_t bytes) {
        const std::lock_guard lock(mutex_);
        limit_ = bytes;
    }

    size_t limit() const {
        const std::lock_guard lock(mutex_);
        return limit_;
    }

    size_t bytes() const {
        const std::lock_guard lock(mutex_);
        size_t total = 0;
        for (const Entry& entry : idle_) total += entry.bytes;
        return total;
    }

private:
    /// cuFFT does not report what a plan's own tables take, so their number is bounded too.
    static constexpr int kMaxPlans = 128;

    /// Keeps the most recently used plans that fit.
    void evict(int device, size_t limit, Entries& evicted) {
        size_t kept = 0;
        int count = 0;
        for (auto next = idle_.begin(); next != idle_.end();) {
            const auto entry = next++;
            if (entry->site.device() != device) continue;
            if (count < kMaxPlans && entry->bytes <= limit - kept) {
                kept += entry->bytes;
                ++count;
            } else {
                evicted.splice(evicted.end(), idle_, entry);
            }
        }
    }

    mutable std::mutex mutex_;
    Entries idle_;  // most recently used first
    size_t limit_ = gpu::kDefaultCacheBytes;
};

}  // namespace

PlanSlot::~PlanSlot() {
    try {
        lastUse_.wait();
    } catch (const Exception&) {
        return;  // the GPU has failed or CUDA is shutting down, so no work is running
    }
}

void PlanSlot::beginUse(const Site& site) {
    // A graph's launches are the caller's to order. An equal handle proves nothing: it may be cudaStreamPerThread.
    capturing_ = site.onGpu() && gpu::isCapturing(site.stream);
    if (site.onGpu() && !capturing_) lastUse_.delay(site.stream);
}

void PlanSlot::endUse(const Site& site) noexcept {
    if (!site.onGpu() || capturing_) return;
    try {
        lastStream_ = site.stream;
        lastUse_.record(site.stream);
    } catch (const Exception&) {
        gpu::drain(site.stream);  // with no event to mark the end of this use, it has to end now
    }
}

bool PlanSlot::isFreeFor(const Site& site) const { return lastStream_ == site.stream || lastUse_.reached(); }

Lease<void> PreparedSlots::lease(const Site& site, const gpu::Context* home) {
    if (holder_ == std::this_thread::get_id()) {
        refuse("this object is in use by the call whose callback is running; use another object there");
    }
    std::unique_lock lock(mutex_);
    auto found = slots_.find(home);
    if (found == slots_.end()) {
        for (auto slot = slots_.begin(); slot != slots_.end();) {
            slot = slot->first && !slot->first->isAlive() ? slots_.erase(slot) : std::next(slot);
        }
        found = slots_.emplace(home, make_(site)).first;
    }
    PlanSlot& slot = *found->second;
    slot.beginUse(site);
    holder_ = std::this_thread::get_id();
    countBytes();
    return {slot.plan(), [this, &slot, site, held = lock.release()](void*) {
                slot.endUse(site);
                countBytes();
                holder_ = std::thread::id();
                held->unlock();
            }};
}

std::vector<const gpu::Context*> PreparedSlots::homes() const {
    const std::lock_guard lock(mutex_);
    std::vector<const gpu::Context*> living;
    for (const auto& [home, slot] : slots_) {
        if (!home || home->isAlive()) living.push_back(home);
    }
    return living;
}

void PreparedSlots::countBytes() {
    size_t total = 0;
    for (const auto& [home, slot] : slots_) total += slot->bytes();
    bytes_ = total;
}

Lease<void> leaseFromCache(const Site& site, const std::string& key,
                           const std::function<std::unique_ptr<PlanSlot>()>& make) {
    if (site.onGpu() && gpu::isCapturing(site.stream)) {
        refuse(
            "executor's stream is being captured, but this call uses cached plans that a graph would outlive; "
            "capture a prepared object such as FrequencyFilter or Deconvolver, on device arrays");
    }
    const auto held = std::make_shared<PlanCache::Entries>(PlanCache::instance().take(site, key));
    if (held->empty()) {
        PlanCache::instance().dropOrphans();
        held->push_back({{site.context}, key, make()});
    }
    PlanSlot& slot = *held->front().slot;
    slot.beginUse(site);
    return {slot.plan(), [held, site](void*) {
                PlanCache::Entry& entry = held->front();
                entry.slot->endUse(site);
                entry.bytes = entry.slot->bytes() + entry.key.size();
                PlanCache::instance().giveBack(*held);
            }};
}

void setCacheLimit(size_t bytes) {
    PlanCache::instance().setLimit(bytes);
    PlanCache::instance().shrink(bytes);
    gpu::trimPools(bytes, bytes);
}

size_t cacheLimit() { return PlanCache::instance().limit(); }

size_t cacheBytes() {
    PlanCache::instance().dropOrphans();
    return PlanCache::instance().bytes();
}

void clearCache() {
    PlanCache::instance().shrink(0);
    gpu::trimPools(0, cacheLimit());
}

}  // namespace cv::gpuproc
