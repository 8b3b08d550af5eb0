# The library that `record --heap` preloads, embedded in the program. It runs inside the target, so it takes none of
# this build's flags: no sanitizer, no symbol versions, and no library but the libc that the target has, of any kind.
# Its wrappers rely on the tail calls of -O2.
file(GLOB preload_sources CONFIGURE_DEPENDS src/capture/heap/preload/*.c)
file(GLOB preload_headers CONFIGURE_DEPENDS src/capture/heap/preload/*.h src/runtimes/cpython/*.h)
list(REMOVE_ITEM library_sources ${preload_sources})
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/src/capture/heap/preload/cpu_${CMAKE_SYSTEM_PROCESSOR}.h)
  # On such a CPU Cairn reads profiles, but records none.
  file(TOUCH ${PROJECT_BINARY_DIR}/generated/nothing)
  cairn_embed(heap_library ${PROJECT_BINARY_DIR}/generated/nothing)
  return()
endif()
set(preload_flags -std=gnu11 -O2 -Wall -Wextra -Wshadow -fPIC -fvisibility=hidden -fno-builtin -fno-plt
    -fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src)
if(CAIRN_WERROR)
  list(APPEND preload_flags -Werror)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND preload_flags -mno-outline-atomics)
endif()
if(CMAKE_SYSROOT)
  list(APPEND preload_flags --sysroot=${CMAKE_SYSROOT})
endif()
set(preload_library ${PROJECT_BINARY_DIR}/generated/libcairn_heap.so)
add_custom_command(OUTPUT ${preload_library}
  COMMAND ${CMAKE_C_COMPILER} ${preload_flags} -shared -nostdlib -Wl,--build-id,--eh-frame-hdr,-z,now,-z,noexecstack
          -o ${preload_library} ${preload_sources}
  DEPENDS ${preload_sources} ${preload_headers} src/capture/heap/protocol.h src/capture/heap/ring_layout.h
  COMMENT "Building the preloaded library")
cairn_embed(heap_library ${preload_library})

# Never built: it tells clang-tidy and editors how these files are compiled.
add_library(preload_for_tools OBJECT EXCLUDE_FROM_ALL ${preload_sources})
target_compile_options(preload_for_tools PRIVATE ${preload_flags})
