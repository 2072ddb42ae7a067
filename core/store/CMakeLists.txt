find_package(OpenSSL REQUIRED COMPONENTS Crypto)

rdmascope_library(store model transport Threads::Threads)
target_link_libraries(store PRIVATE OpenSSL::Crypto)
