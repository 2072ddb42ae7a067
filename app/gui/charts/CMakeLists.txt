rdmascope_library(gui-charts gui-theme analysis store Qt6::Charts Qt6::Svg)
