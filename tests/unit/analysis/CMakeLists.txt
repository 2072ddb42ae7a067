rdmascope_unit_tests(analysis summary)
target_compile_definitions(unit-analysis PRIVATE DOCS="${PROJECT_SOURCE_DIR}/docs")
