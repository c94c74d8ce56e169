# The library as an OpenCV extra module: cmake -DOPENCV_EXTRA_MODULES_PATH=<this repository>/modules <OpenCV's source>

set(the_description "Image processing with the results of OpenCV, and image restoration, on NVIDIA GPUs")
# CUDA may be a language of this folder alone, and opencv_world is compiled in another.
set(OPENCV_MODULE_IS_PART_OF_WORLD FALSE)
ocv_add_module(gpuproc opencv_core opencv_imgproc WRAP python)

cmake_minimum_required(VERSION 3.22)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)

find_package(Threads REQUIRED)
include(${root}/cmake/cuda.cmake)
include(${root}/cmake/compiler.cmake)
include(${root}/src/sources.cmake)
ocv_warnings_disable(CMAKE_CXX_FLAGS -Wshadow -Wmissing-declarations -Wundef -Wsuggest-override)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${root}/include/*.hpp)
ocv_set_module_sources(HEADERS ${headers} SOURCES ${GPUPROC_SOURCES})
ocv_module_include_directories(${root}/src)
ocv_create_module()

target_include_directories(${the_module} PUBLIC $<BUILD_INTERFACE:${root}/include>)
gpuproc_precompile(${the_module})
target_compile_features(${the_module} PUBLIC cxx_std_17)
set_target_properties(${the_module} PROPERTIES CUDA_VISIBILITY_PRESET hidden)
target_compile_definitions(${the_module} PRIVATE GPUPROC_WITH_CUDA=$<BOOL:${GPUPROC_WITH_CUDA}>)
target_link_libraries(${the_module} PRIVATE Threads::Threads)
if(GPUPROC_WITH_CUDA)
    gpuproc_add_cuda_sources(${the_module} ${GPUPROC_CUDA_SOURCES})
    target_link_libraries(${the_module} PRIVATE ${GPUPROC_CUDA_LIBRARIES} ${CMAKE_DL_LIBS})
else()
    target_sources(${the_module} PRIVATE ${GPUPROC_NO_CUDA_SOURCES})
endif()

# OpenCV's Python generator passes over the public headers, which lie outside the module. It looks in misc/python at the
# module's location, after this file has run. So the location becomes the build folder, where those files are written.
if(HAVE_opencv_python3)
    set(declarations ${CMAKE_CURRENT_BINARY_DIR}/misc/python)
    configure_file(pyopencv_gpuproc.hpp ${declarations}/pyopencv_gpuproc.hpp COPYONLY)
    execute_process(COMMAND ${PYTHON3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generator/declare.py ${declarations}
        COMMAND_ERROR_IS_FATAL ANY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers} generator/declare.py generator/headers.py)
    set(OPENCV_MODULE_${the_module}_LOCATION ${CMAKE_CURRENT_BINARY_DIR} CACHE INTERNAL "")
endif()
