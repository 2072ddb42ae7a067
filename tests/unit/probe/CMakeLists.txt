rdmascope_unit_tests(probe probe openmpi analysis planning support)
