rdmascope_library(link model Threads::Threads)
