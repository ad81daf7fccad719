# The libraries that the layers link to. The installed package reads this file too.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# yaml-cpp 0.8 moved its target into a namespace.
if(TARGET yaml-cpp::yaml-cpp)
  set(FLITWISE_YAML_CPP_TARGET yaml-cpp::yaml-cpp)
else()
  set(FLITWISE_YAML_CPP_TARGET yaml-cpp)
endif()
