// For tests of what a process does once: reading its environment, starting CUDA, and ending.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <gtest/gtest.h>

namespace gpuproc_test {

/// Runs `body` in a new process, which must exit normally and print what matches `pattern`.
inline void expectCleanExit(void (*body)(), const std::string& pattern = "") {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    EXPECT_EXIT((body(), std::exit(testing::Test::HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), pattern);
}

/// Sets an environment variable for a scope.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        if (const char* current = std::getenv(name)) previous_ = current;
        setenv(name, value, 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { previous_ ? setenv(name_, previous_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> previous_;
};

}  // namespace gpuproc_test
