cairn_use(libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)
foreach(schema pprof otlp)
  set(folder ${PROJECT_SOURCE_DIR}/src/formats/${schema})
  set(messages ${PROJECT_BINARY_DIR}/generated/${schema}.pb-c)
  add_custom_command(OUTPUT ${messages}.c ${messages}.h
    COMMAND ${PROTOC_C} --proto_path=${folder} --c_out=${PROJECT_BINARY_DIR}/generated ${schema}.proto
    DEPENDS ${folder}/${schema}.proto)
  target_sources(cairn_library PRIVATE ${messages}.c ${messages}.h)
endforeach()
# protobuf-c initializes a oneof without the braces of its first member.
target_compile_options(cairn_library PUBLIC -Wno-missing-braces)
