rdmascope_unit_tests(link link support)
