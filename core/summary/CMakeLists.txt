rdmascope_library(summary compare)
