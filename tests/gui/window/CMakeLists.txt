rdmascope_gui_tests(window gui-desk)
add_dependencies(gui-tests-window rdmascope-agent)
target_compile_definitions(gui-tests-window PRIVATE LAB_FOLDER="${PROJECT_SOURCE_DIR}/tests/lab")
