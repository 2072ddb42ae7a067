# How every target is built. A target is a folder with its subfolders: all of their sources, compiled as
# one translation unit, which parses the large Qt and JSON headers once and keeps a cold build to minutes.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
option(CMAKE_UNITY_BUILD "Compile each target as one translation unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Designated initialisers leave out members that have defaults, which is no oversight.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
  -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
include_directories(${PROJECT_SOURCE_DIR})

function(rdmascope_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# rdmascope_library(TARGET DEPENDENCY...): the present folder as a static library.
function(rdmascope_library target)
  add_library(${target} STATIC)
  rdmascope_sources(${target} ${ARGN})
endfunction()

# rdmascope_program(TARGET DEPENDENCY...): the present folder as a program in bin/.
function(rdmascope_program target)
  add_executable(${target})
  rdmascope_sources(${target} ${ARGN})
endfunction()

# Adds each folder directly under PARENT that has a CMakeLists.txt.
function(rdmascope_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
