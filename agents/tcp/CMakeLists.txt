rdmascope_library(tcp measure)
