rdmascope_library(store model Threads::Threads)
