# Fails if BINARY needs a symbol from the shared libstdc++, or one that GCC 12's libgcc_s lacks. Such a
# binary runs on the build machine, but not where it is installed.
cmake_minimum_required(VERSION 4.4)

execute_process(COMMAND ${READELF} --version-info ${BINARY} OUTPUT_VARIABLE versions
  COMMAND_ERROR_IS_FATAL ANY)
if(versions MATCHES "Name: (GLIBCXX_[0-9.]+|CXXABI_[0-9.]+|GCC_(1[3-9]|[2-9][0-9])[0-9.]+)")
  message(FATAL_ERROR "${BINARY} needs the symbol version ${CMAKE_MATCH_1} from a shared library")
endif()
