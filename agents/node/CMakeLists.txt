rdmascope_program(rdmascope-agent probe tcp verbs)
