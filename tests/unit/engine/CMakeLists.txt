rdmascope_unit_tests(engine engine)
