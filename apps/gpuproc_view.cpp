#include <cctype>
#include <future>

#include <opencv2/highgui.hpp>

#include "batch/batch.hpp"
#include "program/console.hpp"
#include "viewer/desktop.hpp"
#include "viewer/screen.hpp"

namespace app {
namespace {

using namespace std::chrono_literals;

constexpr const char* kWindow = "gpuproc-view";
constexpr int kEscape = 27;

/// Passes the window's events on, and renders on another thread so that the controls never freeze.
class Window {
public:
    Window(Document& document, cv::Size desktop, const Arguments& arguments)
        : document_(document), screen_(document, desktop), replace_(arguments.has("--force")) {
        if (arguments.has("-o")) output_ = arguments.required("-o");
        cv::namedWindow(kWindow, cv::WINDOW_AUTOSIZE | cv::WINDOW_GUI_NORMAL);
        cv::setMouseCallback(kWindow, onMouse, this);
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() {
        cancelled_ = true;
        cv::destroyAllWindows();
    }

    void run() {
        do {
            keepRenderingCurrent();
            if (std::exchange(stale_, false)) cv::imshow(kWindow, screen_.draw(state_, status_));
        } while (onKey(cv::waitKey(15)) && isOpen());
    }

private:
    /// Qt tells of a closed window by the first property, and GTK by the second.
    static bool isOpen() {
        return cv::getWindowProperty(kWindow, cv::WND_PROP_VISIBLE) != 0 &&
               cv::getWindowProperty(kWindow, cv::WND_PROP_AUTOSIZE) >= 0;
    }

    static void onMouse(int event, int x, int y, int /*flags*/, void* self) {
        auto& window = *static_cast<Window*>(self);
        if (event == cv::EVENT_LBUTTONDOWN || event == cv::EVENT_LBUTTONDBLCLK)
            window.screen_.press({x, y}, window.state_);
        if (event == cv::EVENT_MOUSEMOVE) window.screen_.drag({x, y}, window.state_);
        if (event == cv::EVENT_LBUTTONUP) window.screen_.release(window.state_);
        window.stale_ = true;
    }

    /// Returns false to quit.
    bool onKey(int code) {
        if (code < 0) return true;
        const int key = std::tolower(code);
        try {
            if (key >= '1' && key < '1' + static_cast<int>(kModes.size())) state_.setMode(kModes[key - '1']);
            if (key == 'a' && state_.mode() == Mode::Filter) state_.toggleAutomatic();
            if (key == 'a' && state_.mode() == Mode::Deconvolve) state_.toggleEstimate();
            if (key == 'c' && state_.estimatesPsf()) state_.setRegion({});
            if (key == 'c' && state_.mode() == Mode::Filter) state_.clearNotches();
            turn_ += cv::Point(int(key == '.') - int(key == ','), int(key == ']') - int(key == '['));
            if (key == 'z') screen_.toggleZoom();
            if (key == 's') save();
        } catch (const std::exception& error) {
            status_ = describe(error);
            printMessage(status_);
        }
        stale_ = true;
        return key != 'q' && key != kEscape;
    }

    /// Only while no rendering reads the document.
    void turnPage() {
        try {
            document_.turn(turn_.x, turn_.y);
            screen_.reload();
            started_.clear();
        } catch (const std::exception& error) {
            status_ = describe(error);
        }
        turn_ = {};
        stale_ = true;
    }

    void save() {
        const fs::path output = output_ ? *output_ : document_.unusedName(state_.mode());
        printResult(document_.save(state_, output, replace_));
        status_ = "saved " + output.string();
    }

    void keepRenderingCurrent() {
        const auto now = std::chrono::steady_clock::now();
        const std::string wanted = text(static_cast<int>(state_.mode()), state_.flags().toShell());
        if (rendering_.valid() && rendering_.wait_for(0s) == std::future_status::ready) {
            Rendering rendering = rendering_.get();
            if (!cancelled_) screen_.show(std::move(rendering));
            if (cancelled_) started_.clear();
            if (status_ == kBusy) status_.clear();
            stale_ = true;
        }
        if (!rendering_.valid() && turn_ != cv::Point()) turnPage();
        if (rendering_.valid()) {
            // Quick work finishes even if it is out of date, so that the result follows a slider as it moves.
            if (now - startedAt_ < 300ms) return;
            if (wanted != started_ || turn_ != cv::Point()) cancelled_ = true;
            if (status_.empty()) {
                status_ = kBusy;
                stale_ = true;
            }
        } else if (wanted != started_) {
            started_ = wanted;
            startedAt_ = now;
            cancelled_ = false;
            status_.clear();
            rendering_ =
                std::async(std::launch::async, [this, state = state_] { return document_.render(state, cancelled_); });
        }
    }

    static constexpr const char* kBusy = "working...";

    Document& document_;
    ViewerState state_;
    Screen screen_;
    std::optional<fs::path> output_;
    bool replace_;
    std::string status_;
    bool stale_ = true;
    cv::Point turn_;  // the pages and channels that are still to be turned
    std::string started_;
    std::chrono::steady_clock::time_point startedAt_;
    std::atomic<bool> cancelled_ = false;
    std::future<Rendering> rendering_;
};

int view(const Arguments& arguments) {
    const std::string image = arguments.required("IMAGE");
    if (arguments.has("-o")) formatOf(arguments.required("-o"));
    requireUsable(arguments.backend());
    const cv::Size desktop = desktopSize();
    Document document(image, arguments.backend());
    Window(document, desktop, arguments).run();
    return kDone;
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
    return app::runProgram(argc, argv,
                           {"gpuproc-view",
                            "Explore gpuproc's operations on an image. Keys: 1-5 operation, A automatic, C clear, "
                            ", and . page, [ and ] channel, Z zoom, S save and print the command, Q quit",
                            {"gpuproc-view photo.png"},
                            {{"IMAGE", "", "The image to open"},
                             {"-o", "OUT", "Where S saves [a free name in the current folder]"},
                             app::kForce},
                            app::view});
}
