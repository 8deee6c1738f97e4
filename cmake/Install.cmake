# The library, its headers, the CMake package and the pkg-config files. None of them names the prefix.
include(CMakePackageConfigHelpers)

install(TARGETS interop interop_experimental EXPORT interop INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/*.h include/*.hpp)
foreach(header IN LISTS headers)
  cmake_path(GET header STEM part)
  cmake_path(GET header PARENT_PATH folder)
  if(NOT part IN_LIST INTEROP_SKIPPED_PARTS)
    install(FILES include/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
  endif()
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/include/interop/config.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/interop)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The build tree is a package too, for -Dinterop_DIR=<build>.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/interop)
configure_file(cmake/interop-config.cmake.in interop-config.cmake @ONLY)
write_basic_package_version_file(interop-config-version.cmake COMPATIBILITY SameMajorVersion)
export(EXPORT interop NAMESPACE interop:: FILE interop-targets.cmake)
install(EXPORT interop NAMESPACE interop:: FILE interop-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/interop-config.cmake ${PROJECT_BINARY_DIR}/interop-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name interop interop-experimental)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# Installed tools find the library beside them.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/${bin_to_lib})
