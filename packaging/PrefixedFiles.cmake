# Run at install time: the files whose content or place depends on the prefix.

cmake_path(ABSOLUTE_PATH bin BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
cmake_path(ABSOLUTE_PATH data BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")

function(install_unit kind plans target)
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/sched.service")
  configure_file("${source}/sched.service.in" "${unit}" @ONLY)
  file(INSTALL "${unit}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/systemd/${kind}")
  file(REMOVE "${unit}")
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()
install_unit(system /etc/sched multi-user.target)
install_unit(user %E/sched default.target)

if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
  file(INSTALL "${source}/_sched" DESTINATION "${data}/zsh/vendor-completions")
else()
  file(INSTALL "${source}/_sched" DESTINATION "${data}/zsh/site-functions")
endif()
