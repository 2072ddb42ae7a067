cmake_minimum_required(VERSION 3.25)
project(rdmascope VERSION 0.1.0 LANGUAGES C CXX)

option(RDMASCOPE_GUI "Build the window" ON)
option(RDMASCOPE_TESTS "Build the tests and benchmarks" OFF)
option(RDMASCOPE_AGENTS_ONLY "Build only what runs on nodes" OFF)
option(RDMASCOPE_FUZZ "Build the fuzzer; needs Clang" OFF)

include(cmake/targets.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tl-expected REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

if(RDMASCOPE_AGENTS_ONLY)
  add_subdirectory(core/model)
  add_subdirectory(core/wire)
  add_subdirectory(agents)
else()
  rdmascope_add_folders(core)
  add_subdirectory(agents)
  add_subdirectory(app)
endif()
if(RDMASCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# The product without its tests.
add_custom_target(programs)
foreach(program rdmascope rdmascope-gui rdmascope-agent rdmascope-mpi-agent)
  if(TARGET ${program})
    add_dependencies(programs ${program})
  endif()
endforeach()

include(cmake/install.cmake)
