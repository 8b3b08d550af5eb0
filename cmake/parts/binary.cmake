cairn_use(libelf libdw liblzma libdeflate)
find_library(IBERTY_LIBRARY iberty REQUIRED)
target_link_libraries(cairn_library PUBLIC ${IBERTY_LIBRARY} ${CMAKE_DL_LIBS})
