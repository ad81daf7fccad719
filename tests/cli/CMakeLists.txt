find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script ${scripts})
    cmake_path(GET script STEM name)
    string(REPLACE test_ cli_ test ${name})
    add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT FLITWISE=$<TARGET_FILE:flitwise>)
  endforeach()
endif()

add_test(NAME browser COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser.sh $<TARGET_FILE:flitwise>)
set_tests_properties(browser PROPERTIES SKIP_RETURN_CODE 77)
