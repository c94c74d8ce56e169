# Sets GPUPROC_VERSION from the header that states it.

set(header ${CMAKE_CURRENT_LIST_DIR}/../include/opencv2/gpuproc/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} numbers REGEX "^#define GPUPROC_VERSION_")
list(TRANSFORM numbers REPLACE "^#define [A-Z_]+ ([0-9]+).*" "\\1")
list(JOIN numbers . GPUPROC_VERSION)
