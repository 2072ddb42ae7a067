# What "cmake --install" puts where. rdmascope finds its agents at ../libexec/rdmascope, whatever the prefix.
# Components: cli, agents (built with it), portable-agents (if they have been built) and gui.

if(TARGET rdmascope)
  install(TARGETS rdmascope DESTINATION bin COMPONENT cli)
  install(DIRECTORY docs/ DESTINATION share/doc/rdmascope/docs COMPONENT cli)
  install(FILES README.md DESTINATION share/doc/rdmascope COMPONENT cli OPTIONAL)

  # The manual page and the completion come from the table of settings, which the program holds.
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(OUTPUT ${generated}/rdmascope.1 ${generated}/rdmascope
    COMMAND $<TARGET_FILE:rdmascope> generate man > rdmascope.1
    COMMAND $<TARGET_FILE:rdmascope> generate bash > rdmascope
    WORKING_DIRECTORY ${generated} DEPENDS rdmascope)
  add_custom_target(manual ALL DEPENDS ${generated}/rdmascope.1)
  install(FILES ${generated}/rdmascope.1 DESTINATION share/man/man1 COMPONENT cli)
  install(FILES ${generated}/rdmascope DESTINATION share/bash-completion/completions COMPONENT cli)

  install(TARGETS rdmascope-agent rdmascope-mpi-agent DESTINATION libexec/rdmascope COMPONENT agents)
  install(DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/agents DESTINATION libexec/rdmascope
    USE_SOURCE_PERMISSIONS COMPONENT portable-agents OPTIONAL)
endif()

if(TARGET rdmascope-gui)
  install(TARGETS rdmascope-gui DESTINATION bin COMPONENT gui)
  install(FILES resources/desktop/rdmascope-gui.1 DESTINATION share/man/man1 COMPONENT gui)
  install(FILES resources/desktop/rdmascope.desktop DESTINATION share/applications COMPONENT gui)
  install(FILES resources/desktop/org.rdmascope.rdmascope.metainfo.xml DESTINATION share/metainfo COMPONENT gui)
  install(FILES resources/desktop/rdmascope.xml DESTINATION share/mime/packages COMPONENT gui)
  install(FILES resources/icons/rdmascope.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT gui)
endif()
