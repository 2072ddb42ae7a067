rdmascope_program(list-runs store)
set_target_properties(list-runs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
