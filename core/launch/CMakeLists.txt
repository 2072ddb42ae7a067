find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(libssh REQUIRED IMPORTED_TARGET GLOBAL libssh>=0.10)

rdmascope_library(launch async nodes store wire)
target_link_libraries(launch PRIVATE PkgConfig::libssh OpenSSL::Crypto)
