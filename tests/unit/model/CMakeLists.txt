rdmascope_unit_tests(model store wire)
