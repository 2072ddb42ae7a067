rdmascope_library(gui-compare gui-charts gui-topology report)
