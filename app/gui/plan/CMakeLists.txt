rdmascope_library(gui-plan gui-state nodes)
