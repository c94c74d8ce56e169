#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <opencv2/gpuproc/executor.hpp>

#include "text/parse.hpp"
#include "text/text.hpp"

namespace app {

namespace gp = cv::gpuproc;

template <class Value>
using Choices = std::initializer_list<std::pair<const char*, Value>>;

/// What was typed, flag by flag. Every accessor throws UsageError, with the flag's name, for a value it cannot take.
class Arguments {
public:
    /// A switch has the empty value.
    Arguments& add(std::string name, std::string value = {});

    bool has(std::string_view name) const { return !all(name).empty(); }
    std::vector<std::string> all(std::string_view name) const;
    std::string required(const char* name) const;

    template <class Parse>
    auto getAll(const char* name, Parse parse) const {
        std::vector<decltype(parse(std::string()))> values;
        try {
            for (const std::string& given : all(name)) values.push_back(parse(given));
        } catch (const UsageError& error) {
            throw UsageError(text(name, ": ", error.what()));
        }
        return values;
    }

    template <class Parse>
    auto get(const char* name, Parse parse) const {
        auto values = getAll(name, parse);
        return values.empty() ? std::nullopt : std::optional(std::move(values.back()));
    }

    template <class Parse>
    auto required(const char* name, Parse parse) const {
        required(name);
        return getAll(name, parse).back();
    }

    std::optional<int> integer(const char* name, int least, int most) const;

    template <class Value>
    std::optional<Value> choice(const char* name, Choices<Value> choices) const {
        return get(name, [&](const std::string& given) {
            std::string accepted;
            for (const auto& [word, value] : choices) {
                if (lowerCase(given) == word) return value;
                accepted += text(accepted.empty() ? "" : ", ", word);
            }
            throw UsageError(text('\'', given, "' is not one of ", accepted));
        });
    }

    void allowOneOf(std::initializer_list<const char*> names) const;
    void requireAnyOf(std::initializer_list<const char*> names) const;

    gp::Backend backend() const;

    /// Returns the arguments as a shell would need them, each after a space.
    std::string toShell() const;

private:
    std::vector<std::pair<std::string, std::string>> given_;
};

const char* backendName(gp::Backend backend);

/// Throws if the back end is Cuda and cannot run, so that a batch says so once.
void requireUsable(gp::Backend backend);

}  // namespace app
