rdmascope_library(async base Threads::Threads)
# GCC takes every source of a unity build for a header, and then objects to local types in coroutine frames.
target_compile_options(async PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
