if(NOT RDMASCOPE_GUI)
  return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Widgets Test)

# rdmascope_gui_tests(AREA DEPENDENCY...): the present folder as the test program gui-tests-AREA. Its tests are
# GoogleTest's, with a QApplication on a screen of their own and as the lab's workstation.
function(rdmascope_gui_tests area)
  rdmascope_program(gui-tests-${area} gui-harness ${ARGN})
  set_target_properties(gui-tests-${area} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(gui-tests-${area} PRIVATE -O0)
  target_compile_definitions(gui-tests-${area} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  add_test(NAME gui-${area} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/on-screen $<TARGET_FILE:gui-tests-${area}>)
  set_tests_properties(gui-${area} PROPERTIES LABELS gui RUN_SERIAL TRUE TIMEOUT 600)
endfunction()

rdmascope_add_folders(.)
