rdmascope_library(gui-state gui-charts engine history topology)
