rdmascope_unit_tests(topology topology analysis)
if(DEFINED ENV{RDMASCOPE_SAMPLES})
  target_compile_definitions(unit-topology PRIVATE SAMPLES="$ENV{RDMASCOPE_SAMPLES}")
endif()
