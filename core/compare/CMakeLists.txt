rdmascope_library(compare model analysis)
