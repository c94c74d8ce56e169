# Debian's own file comes only with every module of OpenCV, and the library needs two.
foreach(module core imgproc)
    add_library(opencv_${module} SHARED IMPORTED)
    set_target_properties(opencv_${module} PROPERTIES
        IMPORTED_LOCATION ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/libopencv_${module}.so
        INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_SYSROOT}/usr/include/opencv4)
endforeach()
