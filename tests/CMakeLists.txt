find_package(GTest REQUIRED)

get_property(layers GLOBAL PROPERTY FLITWISE_LAYERS)
foreach(layer IN LISTS layers)
  set(directory ${PROJECT_SOURCE_DIR}/sim/flitwise/${layer})

  get_target_property(visible_layers flitwise_${layer} FLITWISE_VISIBLE_LAYERS)
  add_test(NAME includes_${layer} COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${directory}
    "-DVISIBLE_LAYERS=${visible_layers}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)

  # One test program per layer, so that testing a layer builds only that layer and its dependencies.
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/tests/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    flitwise_set_target_defaults(${layer}_tests)
    # Optimizing the GoogleTest macros increases compile time with no run-time benefit.
    target_compile_options(${layer}_tests PRIVATE -O0)
    target_include_directories(${layer}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${layer}_tests PRIVATE FLITWISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${layer}_tests PRIVATE flitwise_${layer} GTest::gmock GTest::gtest_main)
    add_test(NAME ${layer} COMMAND ${layer}_tests --gtest_brief=1)
  endif()

  get_target_property(layer_headers flitwise_${layer} HEADER_SET)
  list(APPEND all_headers ${layer_headers})
endforeach()

# One translation unit that includes every header. Two layers that define the same name violate the
# one-definition rule, which the linker does not report; here it is a compile error.
list(TRANSFORM all_headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" all_includes ${all_headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${all_includes}")
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
flitwise_set_target_defaults(all_headers)
target_link_libraries(all_headers PRIVATE flitwise::flitwise)

if(NOT FLITWISE_SANITIZE)
  add_test(NAME static_runtime COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF}
    -DBINARY=$<TARGET_FILE:flitwise> -P ${CMAKE_CURRENT_SOURCE_DIR}/check_runtime.cmake)
endif()

add_subdirectory(cli)
add_subdirectory(differential)
add_subdirectory(fuzz)

add_subdirectory(../examples/custom_pattern custom_pattern)
add_test(NAME custom_pattern COMMAND custom_pattern)
# Eight GPUs offer 5 GB/s each, which is below the DGX-1's saturation throughput.
set_tests_properties(custom_pattern PROPERTIES PASS_REGULAR_EXPRESSION "tornado: (39\\.[5-9]|40\\.[0-4])")
