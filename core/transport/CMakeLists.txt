rdmascope_library(transport model wire)
