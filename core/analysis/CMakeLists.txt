rdmascope_library(analysis transport)
