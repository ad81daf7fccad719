# The benchmark's reference simulators. No other target depends on ns-3 or SimGrid.
function(add_bench_peer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  flitwise_set_target_defaults(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_bench_peer(ns3_peer ns3-point-to-point ns3-network ns3-core)
add_bench_peer(simgrid_peer simgrid)
add_custom_target(bench DEPENDS flitwise ns3_peer simgrid_peer)
