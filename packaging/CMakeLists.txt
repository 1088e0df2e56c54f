# What `cmake --install` and `cpack` deliver.

install(TARGETS sched)
install(FILES ${PROJECT_BINARY_DIR}/schedule TYPE BIN)
install(TARGETS sched-run DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/sched)
install(TARGETS sched-run-web DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/sched/web)
install(FILES sched.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME sched)
install(DIRECTORY ../docs ../specs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN cases EXCLUDE)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

add_custom_command(OUTPUT sched.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:sched> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake
  DEPENDS sched sched-run ManPage.cmake sched.1.in)
add_custom_target(sched_manual ALL DEPENDS sched.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sched.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The prefix is known only at install time: `--prefix` and cpack both override the configured one.
install(CODE "set(source \"${CMAKE_CURRENT_SOURCE_DIR}\")
              set(bin \"${CMAKE_INSTALL_BINDIR}\")
              set(data \"${CMAKE_INSTALL_DATADIR}\")")
install(SCRIPT PrefixedFiles.cmake)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sched)
get_property(libraries GLOBAL PROPERTY SCHED_LIBRARIES)
install(TARGETS ${libraries} EXPORT schedTargets)
foreach(library ${libraries})
  get_target_property(folder ${library} SOURCE_DIR)
  install(DIRECTORY ${folder}/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(EXPORT schedTargets NAMESPACE sched:: DESTINATION ${package_folder})
configure_package_config_file(schedConfig.cmake.in schedConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(schedConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/schedConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/schedConfigVersion.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sched authors")
set(CPACK_PACKAGE_DESCRIPTION_FILE ${CMAKE_CURRENT_SOURCE_DIR}/description.txt)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
get_property(on_demand GLOBAL PROPERTY SCHED_ON_DEMAND_LIBRARIES)
foreach(library ${on_demand})
  get_target_property(file ${library} LOCATION)
  list(APPEND CPACK_SCHED_ON_DEMAND_FILES ${file})
endforeach()
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/OnDemandDepends.cmake)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libboost1.81-dev | libboost-dev (>= 1.81), libhowardhinnant-date-dev, \
libutf8proc-dev, pkg-config, libcurl4-openssl-dev, libsqlite3-dev, libical-dev, libpq-dev, libasio-dev")
include(CPack)
