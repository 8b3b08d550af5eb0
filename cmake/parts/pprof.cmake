cairn_use(libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
set(pprof_folder ${PROJECT_SOURCE_DIR}/src/formats/pprof)
set(pprof_messages ${PROJECT_BINARY_DIR}/generated/pprof.pb-c)
add_custom_command(OUTPUT ${pprof_messages}.c ${pprof_messages}.h
  COMMAND ${PROTOC_C} --proto_path=${pprof_folder} --c_out=${PROJECT_BINARY_DIR}/generated pprof.proto
  DEPENDS ${pprof_folder}/pprof.proto)
target_sources(cairn_library PRIVATE ${pprof_messages}.c ${pprof_messages}.h)
