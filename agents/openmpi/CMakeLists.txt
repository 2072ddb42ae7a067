rdmascope_library(openmpi probe ${CMAKE_DL_LIBS})
