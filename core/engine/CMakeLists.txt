rdmascope_library(engine link wire store analysis)
