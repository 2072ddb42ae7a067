find_package(benchmark REQUIRED)
rdmascope_program(bench-loop measure benchmark::benchmark_main)
