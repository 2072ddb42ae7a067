rdmascope_library(planning transport)
