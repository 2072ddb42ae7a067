rdmascope_library(gui-results gui-state gui-topology gui-compare)
