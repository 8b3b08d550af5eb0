cairn_use(ncursesw)
if(CAIRN_CAPSTONE)
  cairn_use(capstone)
endif()
