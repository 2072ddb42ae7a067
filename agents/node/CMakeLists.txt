rdmascope_program(rdmascope-agent probe openmpi tcp verbs)
