add_executable(gpuproc_fuzz_replay parsers.cpp)
target_link_libraries(gpuproc_fuzz_replay PRIVATE gpuproc_app)
target_compile_options(gpuproc_fuzz_replay PRIVATE -O0)
add_test(NAME fuzz_replay COMMAND gpuproc_fuzz_replay ${CMAKE_CURRENT_SOURCE_DIR}/texts.txt)
