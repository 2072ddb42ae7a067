rdmascope_gui_tests(window gui-desk)
add_dependencies(gui-tests-window rdmascope-agent)
