# One libFuzzer program for each reader, and one for each other file in tests/fuzz. Without CAIRN_FUZZ the
# entries are only compiled, so that they keep up with the code.
function(cairn_fuzzer name source)
  if(CAIRN_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY fuzzers OUTPUT_NAME ${name})
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE cairn_library)
  target_compile_definitions(fuzz_${name} PRIVATE ${ARGN})
endfunction()

set(readers cairn)
if(CAIRN_FUZZ)
  list(APPEND readers perf_data pmclog pmcstat speedscope cpuprofile trace_event callgrind pprof perf_script
    dtrace bpftrace folded otlp firefox gperftools jemalloc bcc austin macos_sample)
endif()
foreach(reader ${readers})
  cairn_fuzzer(${reader} tests/fuzz/reader.c FORMAT=${reader}_format)
endforeach()

file(GLOB entries CONFIGURE_DEPENDS tests/fuzz/*.c)
list(FILTER entries EXCLUDE REGEX "/reader.c$")
foreach(source ${entries})
  get_filename_component(name ${source} NAME_WE)
  cairn_fuzzer(${name} ${source})
endforeach()

# It makes the seeds of the runtimes' fuzzer.
if(CAIRN_FUZZ AND NOT CAIRN_TESTS)
  add_executable(memory_image tests/tools/memory_image.c)
  target_link_libraries(memory_image PRIVATE cairn_library)
endif()
