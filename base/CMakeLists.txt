foreach(folder compact json os text)
  add_subdirectory(${folder})
endforeach()
