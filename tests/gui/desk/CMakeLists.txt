rdmascope_library(gui-desk gui-window support Qt6::Test)
