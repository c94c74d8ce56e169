#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace app {

/// What a user should know about a result, above all what it could not keep. Each note is held once.
class Notes {
public:
    void add(std::string note) {
        if (std::find(list_.begin(), list_.end(), note) == list_.end()) list_.push_back(std::move(note));
    }
    void add(const Notes& others, const std::string& prefix = "") {
        for (const std::string& note : others.list_) add(prefix + note);
    }
    const std::vector<std::string>& list() const { return list_; }

private:
    std::vector<std::string> list_;
};

}  // namespace app
