rdmascope_library(gui-state gui-charts engine analysis import topology store)
