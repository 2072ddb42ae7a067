rdmascope_library(support model GTest::gtest GTest::gmock)
target_compile_options(support PRIVATE -O0)
target_compile_definitions(support PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
