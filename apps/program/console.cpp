#include "program/console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>

#include <fcntl.h>
#include <opencv2/core.hpp>
#include <unistd.h>

#include "text/text.hpp"

namespace app {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::mutex consoleMutex;
std::string shownBar;

void print(FILE* stream, const std::string& line) {
    const std::lock_guard lock(consoleMutex);
    if (!shownBar.empty()) std::fputs(kClearLine, stderr);
    std::fprintf(stream, "%s\n", line.c_str());
    std::fflush(stream);
    std::fputs(shownBar.c_str(), stderr);
}

}  // namespace

void reserveStandardStreams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

void printResult(const std::string& line) { print(stdout, line); }

void printMessage(const std::string& line) {
    print(stderr, printable(text(program_invocation_short_name, ": ", line)));
}

void printNotes(const Notes& notes) {
    for (const std::string& note : notes.list()) printMessage(note);
}

std::string printable(std::string line) {
    for (char& letter : line) {
        if (static_cast<unsigned char>(letter) < ' ') letter = '?';
    }
    return line;
}

Progress::Progress(size_t total, const char* unit)
    : total_(static_cast<double>(total)), unit_(unit), visible_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    const std::lock_guard lock(consoleMutex);
    if (!shownBar.empty()) std::fputs(kClearLine, stderr);
    shownBar.clear();
}

void Progress::advance(double amount) {
    constexpr double kRedrawSeconds = 0.1;
    if (!visible_) return;
    const std::lock_guard lock(consoleMutex);
    done_ += amount;
    if (done_ <= 0 || seconds() < drawnAt_ + kRedrawSeconds) return;
    drawnAt_ = seconds();
    shownBar = bar();
    std::fprintf(stderr, "%s%s", kClearLine, shownBar.c_str());
}

void Progress::skip() {
    const std::lock_guard lock(consoleMutex);
    ++skipped_;
}

double Progress::seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::string Progress::bar() const {
    constexpr size_t kWidth = 20;
    const double rate = done_ / seconds();
    const double done = done_ + skipped_;
    const auto whole = static_cast<size_t>(done + 1e-6);  // a sum of fractions may fall just short
    if (total_ == 0) return cv::format("%zu %s  %.1f/s", whole, unit_, rate);
    const double share = std::min(done / total_, 1.0);
    std::string cells(static_cast<size_t>(share * kWidth), '#');
    cells.resize(kWidth, '-');
    const int left = cv::saturate_cast<int>((1 - share) * total_ / rate);
    return cv::format("[%s] %3.0f%%  %zu/%.0f %s  %.1f/s  %d:%02d left", cells.c_str(), 100 * share, whole, total_,
                      unit_, rate, left / 60, left % 60);
}

}  // namespace app
