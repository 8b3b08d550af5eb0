# libpfm4 is loaded on first use, so only its headers are needed here.
find_path(PFM_INCLUDE_DIR perfmon/pfmlib.h REQUIRED)

set(bpf_folder ${PROJECT_SOURCE_DIR}/src/capture/bpf)
list(REMOVE_ITEM library_sources ${bpf_folder}/sampler.bpf.c)
if(NOT CAIRN_BPF)
  list(REMOVE_ITEM library_sources ${bpf_folder}/engine.c)
  return()
endif()
list(REMOVE_ITEM library_sources ${bpf_folder}/absent.c)

# The skeleton is a header that embeds the object. Linking with bpftool drops the object's DWARF.
cairn_use(libbpf)
find_program(BPF_CLANG clang REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin /sbin REQUIRED)
file(GLOB bpf_headers ${bpf_folder}/*.bpf.h)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/generated/sampler.skel.h
  COMMAND ${BPF_CLANG} -target bpf -mcpu=v3 -O2 -g -Wall -Werror -I${PROJECT_SOURCE_DIR}/src
          -I${libbpf_INCLUDEDIR} -idirafter ${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          -c ${bpf_folder}/sampler.bpf.c -o sampler.full.o
  COMMAND ${BPFTOOL} gen object sampler.o sampler.full.o
  COMMAND ${BPFTOOL} gen skeleton sampler.o > sampler.skel.h
  DEPENDS ${bpf_folder}/sampler.bpf.c ${bpf_folder}/protocol.h ${bpf_headers}
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/generated
  COMMENT "Building the BPF program")
list(APPEND library_sources ${PROJECT_BINARY_DIR}/generated/sampler.skel.h)
