rdmascope_gui_tests(topology gui-topology)
