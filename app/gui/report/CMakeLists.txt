rdmascope_library(gui-report gui-compare import)
