# Flags for everything in this project; none reaches a user's targets.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)

# Resize must round each product as OpenCV does, whatever -march a user adds.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>")
# CUDA 12.1 calls a constant unused if only a template's braced argument uses it.
add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<VERSION_LESS:${CUDAToolkit_VERSION},13>>:-diag-suppress=177>)
if(GPUPROC_WARNINGS_AS_ERRORS)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(GPUPROC_SANITIZE)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${GPUPROC_SANITIZE};-fno-sanitize-recover=all>")
    add_link_options(-fsanitize=${GPUPROC_SANITIZE})
endif()

# Hidden visibility alone would still export the standard library's templates.
function(gpuproc_export_only target version_script)
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
        target_link_options(${target} PRIVATE LINKER:--version-script=${version_script})
        set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
    endif()
endfunction()
