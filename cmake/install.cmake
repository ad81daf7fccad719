# Install rules, the exported CMake package and the CPack .deb configuration.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS flitwise)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/flitwise)

get_property(layers GLOBAL PROPERTY FLITWISE_LAYERS)
foreach(layer IN LISTS layers)
  install(TARGETS flitwise_${layer} EXPORT flitwise FILE_SET HEADERS)
endforeach()
install(TARGETS flitwise_library EXPORT flitwise)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/flitwise)
install(EXPORT flitwise NAMESPACE flitwise:: FILE flitwise-targets.cmake
  DESTINATION ${package_directory})
write_basic_package_version_file(flitwise-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/flitwise-config.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/flitwise-config-version.cmake DESTINATION ${package_directory})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The flitwise project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
