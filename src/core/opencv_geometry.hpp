// Contours, moments, distances and the matrices of warps. OpenCV 5 has them in a module that its imgproc links.
#pragma once

#include <opencv2/imgproc.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#endif
