# libbabeltrace2 is loaded when a trace is opened, so only its headers are needed here.
if(CAIRN_CTF)
  pkg_check_modules(babeltrace2 REQUIRED QUIET babeltrace2)
  target_include_directories(cairn_library SYSTEM PRIVATE ${babeltrace2_INCLUDE_DIRS})
else()
  file(GLOB ctf_sources src/formats/ctf/*.c)
  list(FILTER ctf_sources EXCLUDE REGEX "/format\\.c$")
  list(REMOVE_ITEM library_sources ${ctf_sources})
endif()
