rdmascope_unit_tests(link launch support)
