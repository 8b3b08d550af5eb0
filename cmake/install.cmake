include(GNUInstallDirs)

# The manual pages and completion scripts come from the program itself, so they cannot drift from it.
set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${share}/cairn.1
  COMMAND ${CMAKE_COMMAND} -E make_directory ${share}
  COMMAND cairn generate ${share}
  DEPENDS cairn)
add_custom_target(manuals ALL DEPENDS ${share}/cairn.1)

install(TARGETS cairn)
install(DIRECTORY ${share}/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 FILES_MATCHING PATTERN "*.1")
install(FILES ${share}/cairn.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cairn)
install(FILES ${share}/_cairn DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${share}/cairn.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES packaging/cairn.service DESTINATION lib/systemd/system)
install(FILES README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Cairn contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "call-graph profiler with whole stacks and inlined frames")
set(CPACK_PACKAGE_DESCRIPTION
  "Cairn records native programs without frame pointers, reads the files of other\n\
profilers and tracers, and shows tables, call trees, flame graphs and timelines.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see the libraries that are loaded on first use.
set(loaded libcurl4 libpfm4 libtraceevent1 libdebuginfod1)
if(CAIRN_CTF)
  list(APPEND loaded libbabeltrace2-0)
endif()
if(CAIRN_CAPSTONE)
  string(REGEX MATCH "^[0-9]+" capstone_major ${capstone_VERSION})
  list(APPEND loaded libcapstone${capstone_major})
endif()
list(JOIN loaded ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libc6-dbg, xdg-utils")
include(CPack)
