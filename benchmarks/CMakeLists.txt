if(NOT GPUPROC_WITH_NVCC)
    message(STATUS "gpuproc: the benchmarks compare GPU code, so they are left out without CUDA")
    return()
endif()
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu support/*.cpp peers/*.cpp peers/*.cu)
add_executable(gpuproc_benchmarks ${sources})
target_include_directories(gpuproc_benchmarks PRIVATE . ../src)
target_link_libraries(gpuproc_benchmarks PRIVATE gpuproc::gpuproc benchmark::benchmark ${GPUPROC_CUDA_LIBRARIES})

# Peers that not every machine has.
foreach(peer CUDA::nppial CUDA::nppicc CUDA::nppidei CUDA::nppif CUDA::nppig CUDA::nppim CUDA::nppist CUDA::nppitc
    CUDA::nppc opencv_cudawarping opencv_dnn)
    target_link_libraries(gpuproc_benchmarks PRIVATE $<TARGET_NAME_IF_EXISTS:${peer}>)
endforeach()
target_compile_definitions(gpuproc_benchmarks PRIVATE
    GPUPROC_WITH_NPP=$<TARGET_EXISTS:CUDA::nppig> GPUPROC_WITH_CUDAWARPING=$<TARGET_EXISTS:opencv_cudawarping>
    GPUPROC_WITH_DNN=$<TARGET_EXISTS:opencv_dnn>)
