rdmascope_library(gui-window gui-plan gui-results gui-lists gui-report gui-manual)
