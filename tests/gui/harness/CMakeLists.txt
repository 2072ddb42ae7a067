rdmascope_library(gui-harness gui-theme support Qt6::Test)
target_compile_options(gui-harness PRIVATE -O0)
