pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)
rdmascope_library(topology model PkgConfig::hwloc)
