# Debian's cross compiler. CMAKE_SYSROOT holds the arm64 packages.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(OpenCV_DIR ${CMAKE_CURRENT_LIST_DIR} CACHE PATH "")

# The packages are only unpacked, so nothing has chosen a BLAS and a LAPACK for OpenCV.
set(algebra /usr/lib/aarch64-linux-gnu/blas:/usr/lib/aarch64-linux-gnu/lapack)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined)
set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_COMMAND} -E env
    QEMU_LD_PREFIX=${CMAKE_SYSROOT} QEMU_SET_ENV=LD_LIBRARY_PATH=${algebra} ${CMAKE_CURRENT_LIST_DIR}/emulate.sh)
