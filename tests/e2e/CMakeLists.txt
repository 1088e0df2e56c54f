# Debian's own Python has the packages that these tests import; one earlier on PATH may not.
find_program(SCHED_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
if(NOT SCHED_POSTGRESQL)
  list(FILTER files EXCLUDE REGEX "test_cluster[a-z_]*.py$")
endif()
foreach(file ${files})
  cmake_path(GET file STEM stem)
  string(REPLACE test_ e2e_ name ${stem})
  add_test(NAME ${name} COMMAND ${SCHED_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "SCHED=$<TARGET_FILE:sched>;SCHED_SANITIZED=${SCHED_SANITIZE}" TIMEOUT 900)
endforeach()
