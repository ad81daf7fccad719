# A project of its own, which uses an installed flitwise or else fetches it:
#   cmake -S . -B build -DFLITWISE_GIT_URL=...
cmake_minimum_required(VERSION 3.22)
project(custom_pattern LANGUAGES CXX)

if(FLITWISE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(flitwise GIT_REPOSITORY ${FLITWISE_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(flitwise)
elseif(NOT TARGET flitwise::flitwise)
  find_package(flitwise 0.1 REQUIRED)
endif()

add_executable(custom_pattern tornado.cpp)
target_link_libraries(custom_pattern PRIVATE flitwise::flitwise)
