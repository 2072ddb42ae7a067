rdmascope_library(verbs measure rdma)
