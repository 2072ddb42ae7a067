rdmascope_library(probe model rdma)
