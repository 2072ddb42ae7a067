rdmascope_library(nodes model store)
