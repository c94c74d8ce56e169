find_package(OpenCV REQUIRED COMPONENTS core imgproc)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF 4.5 REQUIRED)
# Debian's libwebp and Little CMS come without a CMake package.
find_library(LCMS_LIBRARY lcms2 REQUIRED)
find_path(LCMS_INCLUDE_DIR lcms2.h REQUIRED)
find_library(WEBP_LIBRARY webp REQUIRED)
find_library(WEBP_MUX_LIBRARY webpmux REQUIRED)
find_path(WEBP_INCLUDE_DIR webp/mux.h REQUIRED)
find_package(X11)

# The time goes into the library and the codecs, so a quicker build costs nothing.
add_compile_options($<$<CONFIG:Release>:-O1>)

# Everything but the main() functions, so that the viewer runs the very commands that it prints.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    alignment/*.cpp batch/*.cpp commands/*.cpp files/*.cpp inputs/*.cpp pictures/*.cpp program/*.cpp text/*.cpp)
list(APPEND sources viewer/document.cpp viewer/screen.cpp viewer/state.cpp)
add_library(gpuproc_app STATIC ${sources})
target_include_directories(gpuproc_app PUBLIC .)
target_include_directories(gpuproc_app SYSTEM PRIVATE ${LCMS_INCLUDE_DIR} ${WEBP_INCLUDE_DIR})
target_link_libraries(gpuproc_app PUBLIC gpuproc::gpuproc Threads::Threads
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml ${LCMS_LIBRARY}
            GIF::GIF JPEG::JPEG PNG::PNG TIFF::TIFF ${WEBP_MUX_LIBRARY} ${WEBP_LIBRARY} ${CMAKE_DL_LIBS})
# glibc has iconv, but where GNU's library is installed too, as by conda, its header is the one that is found.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
    target_link_libraries(gpuproc_app PRIVATE ${ICONV_LIBRARY})
endif()
target_precompile_headers(gpuproc_app PRIVATE
    <filesystem> <functional> <optional> <opencv2/core/cuda.hpp> <opencv2/imgproc.hpp>)
gpuproc_compile_by_folder(gpuproc_app EXCEPT "commands|files/codecs")

add_executable(gpuproc_cli gpuproc.cpp)
set_target_properties(gpuproc_cli PROPERTIES OUTPUT_NAME gpuproc)
target_link_libraries(gpuproc_cli PRIVATE gpuproc_app)

add_subdirectory(heif)
add_subdirectory(video)

add_executable(gpuproc_demo gpuproc_demo.cpp demo/operations.cpp demo/scene.cpp demo/tasks.cpp)
set_target_properties(gpuproc_demo PROPERTIES OUTPUT_NAME gpuproc-demo)
target_link_libraries(gpuproc_demo PRIVATE gpuproc_app)

if(TARGET opencv_highgui AND X11_FOUND)
    add_executable(gpuproc_view gpuproc_view.cpp viewer/desktop.cpp)
    set_target_properties(gpuproc_view PROPERTIES OUTPUT_NAME gpuproc-view)
    target_link_libraries(gpuproc_view PRIVATE gpuproc_app opencv_highgui X11::X11)
else()
    message(STATUS "gpuproc: the viewer needs OpenCV's highgui and X11, and is left out")
endif()

add_custom_target(gpuproc_programs DEPENDS gpuproc_cli gpuproc_demo $<TARGET_NAME_IF_EXISTS:gpuproc_view>)
