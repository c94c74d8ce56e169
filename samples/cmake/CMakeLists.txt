# A project of a user's. It takes the installed package or, given -DGPUPROC_URL=..., builds gpuproc from git.
cmake_minimum_required(VERSION 3.22)
project(thumbnail LANGUAGES CXX)

if(GPUPROC_URL)
    include(FetchContent)
    FetchContent_Declare(gpuproc GIT_REPOSITORY ${GPUPROC_URL} GIT_TAG main)
    FetchContent_MakeAvailable(gpuproc)
else()
    find_package(gpuproc 1.2 REQUIRED)
endif()

add_executable(thumbnail thumbnail.cpp)
target_link_libraries(thumbnail PRIVATE gpuproc::gpuproc)
