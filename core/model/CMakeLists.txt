rdmascope_library(model fmt::fmt-header-only nlohmann_json::nlohmann_json tl::expected)
target_compile_definitions(model PUBLIC RDMASCOPE_VERSION="${PROJECT_VERSION}")
