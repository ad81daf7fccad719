# flitwise_add_layer(NAME [DEPENDS layer...] [LIBRARIES target...])
# Builds sim/flitwise/NAME, without its tests/ directory, as the static library flitwise_NAME.
function(flitwise_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "DEPENDS;LIBRARIES")
  set(directory ${PROJECT_SOURCE_DIR}/sim/flitwise/${name})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${directory}
    ${directory}/*.cpp ${directory}/*.hpp)
  list(FILTER files EXCLUDE REGEX "^tests/")
  list(TRANSFORM files PREPEND ${directory}/)
  set(headers ${files})
  list(FILTER headers INCLUDE REGEX "\\.hpp$")
  list(FILTER files INCLUDE REGEX "\\.cpp$")

  set(target flitwise_${name})
  add_library(${target} STATIC ${files})
  target_sources(${target} PUBLIC
    FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/sim FILES ${headers})
  flitwise_set_target_defaults(${target})
  if(NOT FLITWISE_UNITY)
    # Parsing these headers is a third of the compile time of a typical file.
    target_precompile_headers(${target} PRIVATE <chrono> <filesystem> <format> <functional> <ranges>)
  endif()
  target_link_libraries(${target} PRIVATE ${LAYER_LIBRARIES})

  set(visible_layers ${name})
  foreach(dependency IN LISTS LAYER_DEPENDS)
    target_link_libraries(${target} PUBLIC flitwise_${dependency})
    get_target_property(inherited_layers flitwise_${dependency} FLITWISE_VISIBLE_LAYERS)
    list(APPEND visible_layers ${inherited_layers})
  endforeach()
  list(REMOVE_DUPLICATES visible_layers)
  set_target_properties(${target} PROPERTIES FLITWISE_VISIBLE_LAYERS "${visible_layers}")
  set_property(GLOBAL APPEND PROPERTY FLITWISE_LAYERS ${name})
endfunction()

# Compiles the YAML files of protocols/, topologies/ and measurements/ into `target`.
function(flitwise_embed_built_in_files target)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/protocols/*.yaml ${PROJECT_SOURCE_DIR}/topologies/*.yaml
    ${PROJECT_SOURCE_DIR}/measurements/*.yaml)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(output ${PROJECT_BINARY_DIR}/built_in_files.cpp)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -DOUTPUT=${output}
            -P ${script})
  add_custom_target(flitwise_built_in_files DEPENDS ${output})
  add_dependencies(${target} flitwise_built_in_files)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
