rdmascope_library(gui-desk gui-window support Qt6::Test)
target_compile_options(gui-desk PRIVATE -O0)
