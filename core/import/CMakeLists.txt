rdmascope_library(import model store)
