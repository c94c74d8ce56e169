#include "text/json.hpp"

#include <nlohmann/json.hpp>

namespace app {
namespace {

std::string dump(const nlohmann::json& value) {
    return value.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

void append(std::string& list, const std::string& items) {
    if (!list.empty() && !items.empty()) list += ',';
    list += items;
}

}  // namespace

Json& Json::add(const char* key, const std::string& value) { return addRaw(key, dump(value)); }
Json& Json::add(const char* key, bool value) { return addRaw(key, dump(value)); }
Json& Json::add(const char* key, double value) { return addRaw(key, dump(value)); }
Json& Json::add(const char* key, const std::vector<double>& values) { return addRaw(key, dump(values)); }
Json& Json::add(const char* key, const std::vector<std::string>& values) { return addRaw(key, dump(values)); }

Json& Json::add(const char* key, const std::vector<Json>& values) {
    std::string list;
    for (const Json& value : values) append(list, value.line());
    return addRaw(key, '[' + list + ']');
}

Json& Json::merge(const Json& other) {
    append(members_, other.members_);
    return *this;
}

Json& Json::addRaw(const char* key, const std::string& json) {
    append(members_, dump(key) + ':' + json);
    return *this;
}

}  // namespace app
