rdmascope_e2e_tests(compare)
if(RDMASCOPE_GUI)
  target_compile_definitions(e2e-compare PRIVATE WITH_WINDOW)
endif()
