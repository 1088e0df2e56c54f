# Everything comes from the system; scripts/install-packages names the Debian packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(pegtl 3.2...<4 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(date 3 REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(CURL 7.80 REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(LibIcal 3.0 CONFIG REQUIRED)

# cpp-httplib describes itself to pkg-config if Meson built it, as for Debian, and otherwise to CMake.
add_library(sched_httplib INTERFACE IMPORTED)
pkg_check_modules(cpp_httplib QUIET IMPORTED_TARGET cpp-httplib)
if(cpp_httplib_FOUND)
  target_link_libraries(sched_httplib INTERFACE PkgConfig::cpp_httplib)
else()
  find_package(httplib REQUIRED)
  target_link_libraries(sched_httplib INTERFACE httplib::httplib)
endif()

find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)
add_library(sched_asio INTERFACE IMPORTED)
target_include_directories(sched_asio INTERFACE ${ASIO_INCLUDE_DIR})

find_package(PostgreSQL QUIET)
option(SCHED_POSTGRESQL "Support state in PostgreSQL" ${PostgreSQL_FOUND})
if(SCHED_POSTGRESQL)
  find_package(PostgreSQL REQUIRED)
endif()
