# The CUDA runtime and cuFFT on the CPU, behind the toolkit's own headers.
add_library(gpuproc_emulator STATIC blocks.cpp contexts.cpp cufft.cpp memory.cpp runtime.cpp)
set_target_properties(gpuproc_emulator PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 17)
target_compile_options(gpuproc_emulator PRIVATE -O2)
target_include_directories(gpuproc_emulator PUBLIC include PRIVATE ../../src)
target_include_directories(gpuproc_emulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpuproc_emulator PRIVATE opencv_core)
