rdmascope_library(measure probe wire Threads::Threads)
