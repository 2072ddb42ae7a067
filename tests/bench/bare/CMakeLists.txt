rdmascope_program(bench-bare)
