rdmascope_library(analysis model)
rdmascope_subfolders(analysis rules)
