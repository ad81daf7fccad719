find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  # The quick mode. Without --cases, check_defaults.py runs 2,000 cases of each check.
  foreach(check accuracy relabelling bandwidth error-rate size unused-link)
    add_test(NAME differential_${check}
      COMMAND Python3::Interpreter -B check_defaults.py ${check} --cases 40 --jobs 1
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(differential_${check} PROPERTIES
      ENVIRONMENT FLITWISE=$<TARGET_FILE:flitwise>)
  endforeach()
endif()
