rdmascope_gui_tests(compare gui-window)
add_dependencies(gui-tests-compare rdmascope-agent)
