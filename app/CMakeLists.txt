add_subdirectory(cli)
if(RDMASCOPE_GUI)
  add_subdirectory(gui)
endif()
