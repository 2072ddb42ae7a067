# Without libFuzzer the targets are still compiled, so that they keep up with the parsers.
if(RDMASCOPE_FUZZ)
  rdmascope_program(fuzz import launch report wire)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  rdmascope_library(fuzz import launch report wire)
  target_compile_options(fuzz PRIVATE -O0)
endif()
