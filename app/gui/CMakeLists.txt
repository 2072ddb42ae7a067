find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)
set(CMAKE_AUTOMOC ON)
set(CMAKE_AUTOMOC_MOC_OPTIONS -D_GLIBCXX_CONCEPTS) # moc 6.4 cannot parse <concepts>, so it skips it
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # moc reads only headers, so it need not wait for libraries

rdmascope_add_folders(.)
