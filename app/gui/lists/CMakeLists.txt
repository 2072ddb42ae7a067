rdmascope_library(gui-lists gui-state)
