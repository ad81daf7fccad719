find_package(CLI11 REQUIRED)

# Shared with the Python module.
add_library(flitwise_command_line STATIC command_line.cpp help.cpp)
flitwise_set_target_defaults(flitwise_command_line)
target_include_directories(flitwise_command_line INTERFACE .)
target_link_libraries(flitwise_command_line PUBLIC flitwise_commands PRIVATE CLI11::CLI11)
# CLI11 is slow to optimise. At -O0 the linker would resolve every layer's standard template
# instantiations to the unoptimized copies in this target.
target_compile_options(flitwise_command_line PRIVATE -O1)

add_executable(flitwise console.cpp main.cpp)
flitwise_set_target_defaults(flitwise)
flitwise_link_static_runtime(flitwise)
target_link_libraries(flitwise PRIVATE flitwise_command_line)
set_target_properties(flitwise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
