rdmascope_library(measure wire Threads::Threads)
