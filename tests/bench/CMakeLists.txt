add_compile_options(-O2)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
rdmascope_add_folders(.)
