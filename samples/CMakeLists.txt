# Each sample is a program that checks its own result. Status 77 means that it needs a GPU and found none.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(GPUPROC_WITH_NVCC)
    file(GLOB kernels CONFIGURE_DEPENDS *.cu)
endif()

foreach(source IN LISTS sources kernels)
    cmake_path(GET source STEM name)
    add_executable(sample_${name} ${source})
    target_link_libraries(sample_${name} PRIVATE gpuproc::gpuproc)
    add_test(NAME sample_${name} COMMAND sample_${name})
    set_tests_properties(sample_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
