# Only libmpi is linked, and no path to it is kept: the node's own, of any version from 3.1 on, is loaded.
pkg_check_modules(OPENMPI REQUIRED ompi-c)
rdmascope_program(rdmascope-mpi-agent measure openmpi ${OPENMPI_LINK_LIBRARIES})
target_include_directories(rdmascope-mpi-agent SYSTEM PRIVATE ${OPENMPI_INCLUDE_DIRS})
target_compile_definitions(rdmascope-mpi-agent PRIVATE OMPI_SKIP_MPICXX)
set_target_properties(rdmascope-mpi-agent PROPERTIES SKIP_BUILD_RPATH ON)
