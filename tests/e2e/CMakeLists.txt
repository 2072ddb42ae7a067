# rdmascope_e2e_tests(AREA DEPENDENCY...): the present folder as the test program e2e-AREA, which drives the
# programs in bin/. Its tests run alone, since they share the lab and measure on its CPUs.
function(rdmascope_e2e_tests area)
  rdmascope_program(e2e-${area} support GTest::gtest_main ${ARGN})
  set_target_properties(e2e-${area} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(e2e-${area} PRIVATE -O0)
  target_compile_definitions(e2e-${area} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  gtest_discover_tests(e2e-${area} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS e2e RUN_SERIAL TRUE TIMEOUT 300)
endfunction()

rdmascope_add_folders(.)
