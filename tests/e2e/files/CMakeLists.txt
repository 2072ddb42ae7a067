rdmascope_e2e_tests(files)
