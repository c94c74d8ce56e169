#include "viewer/desktop.hpp"

#include <stdexcept>

#include <X11/Xlib.h>

namespace app {

cv::Size desktopSize() {
    Display* display = XOpenDisplay(nullptr);
    if (display == nullptr) {
        throw std::runtime_error("no display: set DISPLAY, as ssh -X does, or use gpuproc's --preview FILE instead");
    }
    const cv::Size size(XDisplayWidth(display, XDefaultScreen(display)),
                        XDisplayHeight(display, XDefaultScreen(display)));
    XCloseDisplay(display);
    return size;
}

}  // namespace app
