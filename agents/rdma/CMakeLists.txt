rdmascope_library(rdma model ${CMAKE_DL_LIBS})
