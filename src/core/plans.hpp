// Who may use a plan when. A plan is any class with `size_t bytes() const` that holds FFT plans, tables or work areas
// for one site. It is lent to one caller at a time, and the next caller's stream waits for the last one's work.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "core/site.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {

/// A plan of any type, and where in which stream it was last used.
class PlanSlot {
public:
    template <class Plan>
    explicit PlanSlot(std::unique_ptr<Plan> plan)
        : plan_(std::move(plan)),
          bytesOf_([](const void* erased) -> size_t { return static_cast<const Plan*>(erased)->bytes(); }) {}
    ~PlanSlot();

    void beginUse(const Site& site);
    void endUse(const Site& site) noexcept;
    /// Whether using it now would make `site` wait for no other stream.
    bool isFreeFor(const Site& site) const;

    void* plan() const { return plan_.get(); }
    size_t bytes() const { return bytesOf_(plan_.get()); }

private:
    std::shared_ptr<void> plan_;
    size_t (*bytesOf_)(const void*);
    gpu::StreamHandle lastStream_ = nullptr;
    gpu::Event lastUse_;
    bool capturing_ = false;
};

/// Sole use of a plan. Keep it until all work that needs the plan has been queued.
template <class Plan>
using Lease = std::shared_ptr<Plan>;

/// Joins numbers and enums into a cache key.
template <class... Parts>
std::string planKey(const Parts&... parts) {
    static_assert(((std::is_arithmetic_v<Parts> || std::is_enum_v<Parts>)&&...));
    std::string key;
    (key.append(reinterpret_cast<const char*>(&parts), sizeof(parts)), ...);
    return key;
}

Lease<void> leaseFromCache(const Site& site, const std::string& key,
                           const std::function<std::unique_ptr<PlanSlot>()>& make);

/// Lends the library's cached `Plan(site, arguments...)`, making it if none with this key is free.
/// It is refused while the stream is being captured, since a graph would outlive the cached plan.
template <class Plan, class... Arguments>
Lease<Plan> cachedPlan(const Site& site, const std::string& key, const Arguments&... arguments) {
    return std::static_pointer_cast<Plan>(leaseFromCache(site, typeid(Plan).name() + (':' + key), [&] {
        return std::make_unique<PlanSlot>(std::make_unique<Plan>(site, arguments...));
    }));
}

/// What PreparedPlans does for any type of plan.
class PreparedSlots {
public:
    explicit PreparedSlots(std::function<std::unique_ptr<PlanSlot>(const Site&)> make) : make_(std::move(make)) {}

    /// Where there are plans: in living contexts, and with null on the host.
    std::vector<const gpu::Context*> homes() const;
    /// It never waits for a user, so that a progress callback may ask.
    size_t bytes() const { return bytes_; }

protected:
    Lease<void> lease(const Site& site, const gpu::Context* home);

private:
    void countBytes();

    std::function<std::unique_ptr<PlanSlot>(const Site&)> make_;
    mutable std::mutex mutex_;
    std::atomic<std::thread::id> holder_{std::thread::id()};
    std::atomic<size_t> bytes_{0};
    std::map<const gpu::Context*, std::unique_ptr<PlanSlot>> slots_;
};

/// A prepared object's own plans, one for the host and for each context that it has been used in. Threads take turns.
template <class Plan>
class PreparedPlans : public PreparedSlots {
public:
    explicit PreparedPlans(const std::function<std::unique_ptr<Plan>(const Site&)>& make)
        : PreparedSlots([make](const Site& site) { return std::make_unique<PlanSlot>(make(site)); }) {}

    Lease<Plan> on(const Site& site) { return on(site, site.context); }
    /// For a plan that is only memory, which every context on its GPU can use: the one that was made in `home`.
    Lease<Plan> on(const Site& site, const gpu::Context* home) {
        return std::static_pointer_cast<Plan>(lease(site, home));
    }

    /// Makes the site's plan now and waits for it, so that even the first use can be captured in a graph.
    void prepare(const Site& site) {
        on(site);
        if (site.onGpu()) gpu::synchronize(site.stream);
    }
};

}  // namespace cv::gpuproc
