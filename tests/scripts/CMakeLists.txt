add_test(NAME scripts COMMAND ${GPUPROC_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(scripts PROPERTIES ENVIRONMENT GPUPROC_BUILD=${PROJECT_BINARY_DIR})
