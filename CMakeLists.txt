cmake_minimum_required(VERSION 4.4)
project(flitwise VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "A simulator of NVLink and multi-GPU machines")

option(FLITWISE_TESTS "Build the tests" OFF)
option(FLITWISE_WERROR "Treat compiler warnings as errors" OFF)
option(FLITWISE_UNITY "Compile each layer as one translation unit: a faster first build" ON)
option(FLITWISE_PYTHON "Build the Python module" OFF)
option(FLITWISE_BENCH "Add the target `bench`, which needs ns-3 and SimGrid" OFF)
set(FLITWISE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# Lowest layer first. A layer may include only itself and the layers that it depends on.
flitwise_add_layer(core LIBRARIES spdlog::spdlog)
flitwise_add_layer(config DEPENDS core LIBRARIES ${FLITWISE_YAML_CPP_TARGET})
flitwise_add_layer(link DEPENDS config LIBRARIES Boost::headers)
flitwise_add_layer(topology DEPENDS link LIBRARIES Boost::headers pugixml::pugixml)
flitwise_add_layer(fabric DEPENDS topology LIBRARIES Boost::headers)
flitwise_add_layer(gpu DEPENDS fabric)
flitwise_add_layer(collective DEPENDS gpu LIBRARIES pugixml::pugixml)
flitwise_add_layer(workload DEPENDS collective LIBRARIES Boost::headers ZLIB::ZLIB)
flitwise_add_layer(study DEPENDS workload LIBRARIES Boost::headers)
flitwise_add_layer(report DEPENDS config)
flitwise_add_layer(commands DEPENDS study report)

flitwise_embed_built_in_files(flitwise_config)
# -O3 speeds up the packet engine by a few percent; in other layers it only adds compile time.
target_compile_options(flitwise_fabric PRIVATE $<$<CONFIG:Release>:-O3>)
target_compile_definitions(flitwise_commands PRIVATE FLITWISE_VERSION="${PROJECT_VERSION}")

# The target that other projects link to: every layer.
add_library(flitwise_library INTERFACE)
add_library(flitwise::flitwise ALIAS flitwise_library)
set_target_properties(flitwise_library PROPERTIES EXPORT_NAME flitwise)
target_link_libraries(flitwise_library INTERFACE flitwise_commands)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(tools/cli)
if(FLITWISE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FLITWISE_PYTHON)
  add_subdirectory(tools/python)
endif()
if(FLITWISE_BENCH)
  add_subdirectory(tools/bench)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()
