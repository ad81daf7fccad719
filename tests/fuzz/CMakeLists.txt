# Every test build compiles `fuzz_targets`, to detect incompatible parser API changes.
add_library(fuzz_targets OBJECT fuzz_parsers.cpp)
flitwise_set_target_defaults(fuzz_targets)
target_include_directories(fuzz_targets PRIVATE ..)
target_link_libraries(fuzz_targets PUBLIC flitwise_study)

if(FLITWISE_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_targets)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
