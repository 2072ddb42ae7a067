rdmascope_library(engine planning launch store analysis import)
