rdmascope_unit_tests(compare import report topology support)
