#include "core/site_choice.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "gpu/runtime.hpp"

namespace cv::gpuproc {

void SiteChoice::note(const Array& array) {
    if (!array.onDevice()) return;
    if (device_ >= 0 && device_ != array.device) {
        refuse(array.name, " is on GPU ", array.device, ", but the call's other arrays are on GPU ", device_);
    }
    device_ = array.device;
    if (!firstOwner_) firstOwner_ = array.owner;
    if (array.owner && array.owner != firstOwner_ &&
        std::count(laterOwners_.begin(), laterOwners_.end(), array.owner) == 0) {
        laterOwners_.push_back(array.owner);
    }
}

void SiteChoice::pinTo(int device) {
    if (device_ >= 0 && device_ != device) {
        refuse("the arrays are on GPU ", device_, ", but this object's state is on GPU ", device);
    }
    device_ = device;
}

Site SiteChoice::siteFor(gpu::StreamHandle stream) const {
    // Before a context is made, so that an unusable GPU gets none.
    if (device_ >= 0) {
        gpu::requireUsable(gpu::faultOf(device_));
    } else if (gpu::isDefault(stream)) {
        gpu::requireCurrentGpu();
    }
    const Site site{&gpu::Context::forWork(stream, device_, firstOwner_), stream};
    if (device_ >= 0 && site.device() != device_) {
        refuse("executor's stream is on GPU ", site.device(), ", but the call's arrays are on GPU ", device_);
    }
    return site;
}

bool SiteChoice::spansContexts(const Site& site) const {
    return firstOwner_ && gpu::isDefault(site.stream) &&
           (firstOwner_ != site.context->handle() || !laterOwners_.empty()) && !gpu::isCapturing(site.stream);
}

void SiteChoice::awaitOtherContexts(const Site& site) const {
    if (!spansContexts(site)) return;
    const auto await = [&](gpu::ContextHandle owner) {
        const gpu::ContextScope scope(owner);
        gpu::synchronize(site.stream);
    };
    await(firstOwner_);
    std::for_each(laterOwners_.begin(), laterOwners_.end(), await);
}

void SiteChoice::finishForOtherContexts(const Site& site) const {
    if (spansContexts(site)) gpu::synchronize(site.stream);
}

}  // namespace cv::gpuproc
