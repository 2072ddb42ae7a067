rdmascope_program(rdmascope-gui gui-window)
qt_add_resources(rdmascope-gui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
  FILES ${PROJECT_SOURCE_DIR}/resources/icons/rdmascope.svg)
