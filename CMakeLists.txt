cmake_minimum_required(VERSION 3.22)
include(cmake/version.cmake)
project(gpuproc VERSION ${GPUPROC_VERSION} LANGUAGES CXX
        DESCRIPTION "Image processing with the results of OpenCV, and image restoration, on NVIDIA GPUs")

option(GPUPROC_BUILD_APPS "Build the gpuproc command and the viewer" ${PROJECT_IS_TOP_LEVEL})
option(GPUPROC_BUILD_PYTHON "Build the Python package, as pip does" OFF)
option(GPUPROC_INSTALL "Add install rules and CPack's packages" ${PROJECT_IS_TOP_LEVEL})
option(GPUPROC_BUILD_SAMPLES "Build the samples" OFF)
option(GPUPROC_BUILD_TESTS "Build the tests" OFF)
option(GPUPROC_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(GPUPROC_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
set(GPUPROC_UNITY "gpuproc_app;gpuproc_tests" CACHE STRING
    "Targets to compile a folder at a time; gpuproc_objects is the library")
set(GPUPROC_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# No version is requested, because OpenCV 5 rejects a request for 4.
find_package(OpenCV REQUIRED COMPONENTS core imgproc)
find_package(Threads REQUIRED)
include(cmake/cuda.cmake)
include(cmake/compiler.cmake)
include(src/sources.cmake)

# Tests link these objects, to reach what the shared library hides.
add_library(gpuproc_objects OBJECT)
set_target_properties(gpuproc_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpuproc_objects PUBLIC include src)
gpuproc_precompile(gpuproc_objects)
target_compile_definitions(gpuproc_objects
    PUBLIC GPUPROC_WITH_CUDA=$<BOOL:${GPUPROC_WITH_CUDA}>
    PRIVATE CVAPI_EXPORTS)
target_link_libraries(gpuproc_objects PUBLIC opencv_core opencv_imgproc Threads::Threads)
if(GPUPROC_WITH_CUDA)
    gpuproc_add_cuda_sources(gpuproc_objects ${GPUPROC_CUDA_SOURCES})
    target_link_libraries(gpuproc_objects PUBLIC ${GPUPROC_CUDA_LIBRARIES} ${CMAKE_DL_LIBS})
else()
    target_sources(gpuproc_objects PRIVATE ${GPUPROC_NO_CUDA_SOURCES})
endif()
# After the kernels, which take up to a minute each, so that a parallel build ends with short jobs.
target_sources(gpuproc_objects PRIVATE ${GPUPROC_SOURCES})
gpuproc_compile_by_folder(gpuproc_objects EXCEPT src/gpu)

add_library(gpuproc SHARED)
add_library(gpuproc::gpuproc ALIAS gpuproc)
# Options structs grow from one minor release to the next, so the soname carries that number, as OpenCV's does.
set_target_properties(gpuproc PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINKER_LANGUAGE CXX)
target_compile_features(gpuproc PUBLIC cxx_std_17)
target_include_directories(gpuproc PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(gpuproc PUBLIC opencv_core opencv_imgproc PRIVATE $<BUILD_INTERFACE:gpuproc_objects>)
gpuproc_export_only(gpuproc ${PROJECT_SOURCE_DIR}/cmake/exports.map)

if(GPUPROC_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(GPUPROC_BUILD_APPS)
    add_subdirectory(apps)
endif()
if(GPUPROC_BUILD_SAMPLES)
    add_subdirectory(samples)
endif()
if(GPUPROC_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
if(GPUPROC_BUILD_PYTHON)
    add_subdirectory(python)
endif()
if(GPUPROC_INSTALL)
    include(cmake/install.cmake)
endif()
