rdmascope_library(model base nlohmann_json::nlohmann_json)
target_compile_definitions(model PUBLIC RDMASCOPE_VERSION="${PROJECT_VERSION}")
