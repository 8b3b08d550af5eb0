# libpfm4 and libtraceevent are loaded on first use, so only their headers are needed here.
find_path(PFM_INCLUDE_DIR perfmon/pfmlib.h REQUIRED)
find_path(TRACEEVENT_INCLUDE_DIR traceevent/event-parse.h REQUIRED)

set(bpf_folder ${PROJECT_SOURCE_DIR}/src/capture/bpf)
file(GLOB_RECURSE bpf_programs CONFIGURE_DEPENDS src/*.bpf.c)
list(REMOVE_ITEM library_sources ${bpf_programs})
if(NOT CAIRN_BPF)
  list(REMOVE_ITEM library_sources ${bpf_folder}/engine.c)
  return()
endif()
list(REMOVE_ITEM library_sources ${bpf_folder}/absent.c)

# Each NAME.bpf.c becomes NAME.skel.h, a header that embeds the object. Linking with bpftool drops the object's DWARF.
cairn_use(libbpf)
find_program(BPF_CLANG clang REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin /sbin REQUIRED)
file(GLOB_RECURSE bpf_headers CONFIGURE_DEPENDS src/*.bpf.h src/*protocol.h src/capture/stream/payload.h
  src/runtimes/cpython/probe.h src/runtimes/cpython/walk.h)
foreach(program ${bpf_programs})
  get_filename_component(name ${program} NAME_WE)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.skel.h
    COMMAND ${BPF_CLANG} -target bpf -mcpu=v3 -O2 -g -Wall -Werror -DCAIRN_BPF_${CMAKE_SYSTEM_PROCESSOR}
            -I${PROJECT_SOURCE_DIR}/src -I${libbpf_INCLUDEDIR}
            -idirafter ${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE} -c ${program} -o ${name}.full.o
    COMMAND ${BPFTOOL} gen object ${name}.o ${name}.full.o
    COMMAND ${BPFTOOL} gen skeleton ${name}.o > ${name}.skel.h
    DEPENDS ${program} ${bpf_headers}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/generated
    COMMENT "Building the BPF program ${name}")
  list(APPEND library_sources ${PROJECT_BINARY_DIR}/generated/${name}.skel.h)
endforeach()
