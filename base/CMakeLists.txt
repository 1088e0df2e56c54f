foreach(folder json os text)
  add_subdirectory(${folder})
endforeach()
