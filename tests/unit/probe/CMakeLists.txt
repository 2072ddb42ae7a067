rdmascope_unit_tests(probe probe analysis support)
