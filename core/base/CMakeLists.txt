rdmascope_library(base fmt::fmt-header-only tl::expected)
