cairn_use(ncursesw)
# Capstone is loaded when something is disassembled, so only its headers are needed here.
if(CAIRN_CAPSTONE)
  pkg_check_modules(capstone REQUIRED QUIET capstone)
  target_include_directories(cairn_library SYSTEM PRIVATE ${capstone_INCLUDE_DIRS})
endif()
