#include "program/arguments.hpp"

#include <opencv2/gpuproc/runtime.hpp>

namespace app {
namespace {

std::string shellWord(const std::string& word) {
    constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:_";
    if (word.find_first_not_of(kPlain) == std::string::npos) return word;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    return quoted + '\'';
}

}  // namespace

Arguments& Arguments::add(std::string name, std::string value) {
    given_.emplace_back(std::move(name), std::move(value));
    return *this;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
    std::vector<std::string> values;
    for (const auto& [flag, value] : given_) {
        if (flag == name) values.push_back(value);
    }
    return values;
}

std::string Arguments::required(const char* name) const {
    const auto values = all(name);
    if (values.empty() || values.back().empty()) throw UsageError(text(name, " is required"));
    return values.back();
}

std::optional<int> Arguments::integer(const char* name, int least, int most) const {
    return get(name, [&](const std::string& given) { return parseInteger(given, least, most); });
}

void Arguments::allowOneOf(std::initializer_list<const char*> names) const {
    const char* first = nullptr;
    for (const char* name : names) {
        if (!has(name)) continue;
        if (first != nullptr) throw UsageError(text(first, " and ", name, " cannot be used together"));
        first = name;
    }
}

void Arguments::requireAnyOf(std::initializer_list<const char*> names) const {
    std::string list;
    for (const char* name : names) {
        if (has(name)) return;
        list += text(list.empty() ? "" : ", ", name);
    }
    throw UsageError(text("one of ", list, " is required"));
}

gp::Backend Arguments::backend() const {
    using gp::Backend;
    return choice<Backend>("--backend", {{"auto", Backend::Auto}, {"cpu", Backend::Cpu}, {"cuda", Backend::Cuda}})
        .value_or(Backend::Auto);
}

std::string Arguments::toShell() const {
    std::string line;
    for (const auto& [name, value] : given_) {
        const bool positional = name[0] != '-';
        if (!positional) line += ' ' + name;
        if (!value.empty()) line += ' ' + shellWord(positional && value[0] == '-' ? "./" + value : value);
    }
    return line;
}

const char* backendName(gp::Backend backend) { return backend == gp::Backend::Cuda ? "cuda" : "cpu"; }

void requireUsable(gp::Backend backend) {
    if (backend == gp::Backend::Cuda && !gp::cudaUsable()) {
        throw std::runtime_error("--backend cuda cannot run: " + gp::cudaInfo().reason);
    }
}

}  // namespace app
