rdmascope_library(gui-charts gui-theme history Qt6::Charts Qt6::Svg)
