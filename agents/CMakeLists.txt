# The agents hold the timed loops, so they are optimised in every build.
add_compile_options(-O2)
rdmascope_add_folders(.)
