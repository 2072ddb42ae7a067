cmake_minimum_required(VERSION 3.25)
project(rdmascope VERSION 0.1.0 LANGUAGES C CXX)

option(RDMASCOPE_GUI "Build the window" ON)
option(RDMASCOPE_TESTS "Build the tests and benchmarks" OFF)

include(cmake/targets.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tl-expected REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

rdmascope_add_folders(core)
add_subdirectory(agents)
add_subdirectory(app)
if(RDMASCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
