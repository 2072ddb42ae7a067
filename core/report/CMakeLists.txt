rdmascope_library(report history)
