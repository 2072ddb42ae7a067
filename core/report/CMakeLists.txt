rdmascope_library(report model analysis compare)
