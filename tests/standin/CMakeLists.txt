# The stand-in takes the place of libibverbs.so.1, and leaves all that it does not define to the real library.
# tests/lab/hardware-up puts that under the name libibverbs-real.so, so an empty one is enough to link with.
set(real ${CMAKE_CURRENT_BINARY_DIR}/libibverbs-real.so)
add_custom_command(OUTPUT ${real}
  COMMAND ${CMAKE_C_COMPILER} -shared -x c /dev/null -Wl,-soname,libibverbs-real.so -o ${real})

add_library(standin SHARED ${real})
rdmascope_sources(standin -Wl,--no-as-needed ${real} -Wl,--as-needed)
# Programs that were built without a sanitizer load it.
target_compile_options(standin PRIVATE -fno-sanitize=all)
target_link_options(standin PRIVATE -fno-sanitize=all -Wl,-rpath,/run/standin
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
set_target_properties(standin PROPERTIES OUTPUT_NAME ibverbs SOVERSION 1 SKIP_BUILD_RPATH ON)
