rdmascope_program(bench-gui gui-desk)
set_target_properties(bench-gui PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
