find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS core.cpp)
flitwise_set_target_defaults(_core)
flitwise_link_static_runtime(_core)
target_link_libraries(_core PRIVATE flitwise_command_line)

if(SKBUILD)
  install(TARGETS _core DESTINATION flitwise)
  install(TARGETS flitwise DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With this build directory on PYTHONPATH, the module can be imported without installation.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY flitwise)
  configure_file(flitwise/__init__.py flitwise/__init__.py COPYONLY)
endif()

if(FLITWISE_TESTS)
  add_test(NAME python COMMAND Python::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/python/test_module.py)
  set_tests_properties(python PROPERTIES ENVIRONMENT
    "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};FLITWISE_PROGRAM=$<TARGET_FILE:flitwise>")
endif()
