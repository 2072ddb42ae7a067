find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(libssh REQUIRED IMPORTED_TARGET GLOBAL libssh>=0.10)

rdmascope_library(link model store wire Threads::Threads)
target_link_libraries(link PRIVATE PkgConfig::libssh OpenSSL::Crypto)
# GCC takes every source of a unity build for a header, and then objects to local types in coroutine frames.
target_compile_options(link PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
