rdmascope_library(analysis model)
file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp rules/*.h)
target_sources(analysis PRIVATE ${rules})
