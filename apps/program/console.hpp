// Everything that the programs print. Any thread may call it, and lines never mix with the progress bar.
#pragma once

#include <chrono>
#include <string>

#include "text/notes.hpp"

namespace app {

/// Occupies any standard stream that is closed, or the next file to be opened would get its number, and the messages.
/// Using such a stream still fails.
void reserveStandardStreams();

/// Prints a line to standard output.
void printResult(const std::string& line);

/// Prints a line to standard error, after the program's name.
void printMessage(const std::string& line);
void printNotes(const Notes& notes);

/// Replaces the control characters that a file's name may hold, so that it stays on its line.
std::string printable(std::string line);

/// A bar with the rate and the time left, shown only if standard error is a terminal.
class Progress {
public:
    /// A total of 0 is an unknown one.
    Progress(size_t total, const char* unit);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    bool visible() const { return visible_; }
    void advance(double amount);
    /// Counts one as done that took no work, and so says nothing about the rate.
    void skip();
    double seconds() const;

private:
    std::string bar() const;

    double total_;
    const char* unit_;
    bool visible_;
    double done_ = 0;
    double skipped_ = 0;
    double drawnAt_ = -1;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace app
