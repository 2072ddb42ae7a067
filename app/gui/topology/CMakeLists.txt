rdmascope_library(gui-topology gui-charts gui-theme analysis topology store)
