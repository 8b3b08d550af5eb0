# One static file, named after its CPU. It also links those of the libraries that are otherwise loaded on first
# use whose tables have LINKED_FUNCTION rows (base/library.h).
if(CAIRN_CAPSTONE)
  cairn_use(capstone)
endif()
target_link_libraries(cairn_library PUBLIC pfm traceevent)
target_link_options(cairn PRIVATE -static-pie)
set_target_properties(cairn PROPERTIES OUTPUT_NAME cairn-${CMAKE_SYSTEM_PROCESSOR})
install(TARGETS cairn DESTINATION .)
