rdmascope_unit_tests(agents tcp support)
