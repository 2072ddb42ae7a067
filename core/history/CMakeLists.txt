rdmascope_library(history summary import store)
