rdmascope_library(wire model)
