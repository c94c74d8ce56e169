#pragma once

#include <list>
#include <memory_resource>
#include <optional>

namespace cv::gpuproc {

/// A growing list whose items never move. The first lies within it, so that the usual call allocates nothing.
template <class T>
class StableList {
public:
    template <class... Arguments>
    T& add(Arguments&&... arguments) {
        return first_ ? rest_.emplace_back(std::forward<Arguments>(arguments)...)
                      : first_.emplace(std::forward<Arguments>(arguments)...);
    }

    template <class Visit>
    void forEach(const Visit& visit) const {
        if (first_) visit(*first_);
        for (const T& item : rest_) visit(item);
    }

private:
    std::optional<T> first_;
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::list<T> rest_{&memory_};
};

}  // namespace cv::gpuproc
