#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace app {

/// A JSON object to be printed on one line. It keeps nlohmann's large header out of every other file.
class Json {
public:
    /// Bytes that are not UTF-8, which a file name may hold, become U+FFFD.
    Json& add(const char* key, const std::string& value);
    Json& add(const char* key, const char* value) { return add(key, std::string(value)); }
    Json& add(const char* key, bool value);
    Json& add(const char* key, int value) { return addRaw(key, std::to_string(value)); }
    Json& add(const char* key, size_t value) { return addRaw(key, std::to_string(value)); }
    /// Infinity and NaN become null.
    Json& add(const char* key, double value);
    Json& add(const char* key, const std::vector<double>& values);
    Json& add(const char* key, const std::vector<std::string>& values);
    Json& add(const char* key, const std::vector<Json>& values);
    Json& merge(const Json& other);

    bool empty() const { return members_.empty(); }
    std::string line() const { return '{' + members_ + '}'; }

private:
    Json& addRaw(const char* key, const std::string& json);

    std::string members_;
};

}  // namespace app
