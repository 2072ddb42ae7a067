rdmascope_library(analysis model)
