# cairn_use(MODULE...): compiles and links Cairn against these pkg-config modules.
function(cairn_use)
  foreach(module ${ARGN})
    string(MAKE_C_IDENTIFIER ${module} name)
    pkg_check_modules(${name} REQUIRED QUIET IMPORTED_TARGET ${module})
    if(CAIRN_PORTABLE)
      list(TRANSFORM ${name}_STATIC_LIBRARIES REPLACE ^yajl$ yajl_s) # as yajl names its static library
      target_include_directories(cairn_library SYSTEM PUBLIC ${${name}_INCLUDE_DIRS})
      target_compile_options(cairn_library PUBLIC ${${name}_CFLAGS_OTHER})
      target_link_libraries(cairn_library PUBLIC ${${name}_STATIC_LIBRARIES})
    else()
      target_link_libraries(cairn_library PUBLIC PkgConfig::${name})
    endif()
  endforeach()
endfunction()

# cairn_embed(NAME FILE): makes the file's bytes `extern const char NAME[]`, with a NUL after them at NAME_end.
function(cairn_embed name file)
  set(source ${PROJECT_BINARY_DIR}/generated/${name}.c)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.c.in ${source} @ONLY)
  # Link-time optimization would not see a symbol that only assembly defines.
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} COMPILE_OPTIONS -fno-lto)
  target_sources(cairn_library PRIVATE ${source} ${file})
endfunction()
