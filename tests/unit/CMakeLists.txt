# rdmascope_unit_tests(AREA DEPENDENCY...): the present folder as the test program unit-AREA.
function(rdmascope_unit_tests area)
  rdmascope_program(unit-${area} GTest::gtest_main GTest::gmock rapidcheck ${ARGN})
  set_target_properties(unit-${area} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(unit-${area} PRIVATE -O0)
  target_compile_definitions(unit-${area} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  gtest_discover_tests(unit-${area} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

rdmascope_add_folders(.)
