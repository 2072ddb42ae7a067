rdmascope_library(gui-theme model Qt6::Widgets)
