rdmascope_library(planning model wire)
rdmascope_subfolders(planning openmpi)
