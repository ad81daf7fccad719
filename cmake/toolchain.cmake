# The compiler requirement, the build type, and the options that every target shares.

# Clang is accepted for libFuzzer. It must use GCC 16's standard library.
set(minimum_version_GNU 16)
set(minimum_version_Clang 22)
if(NOT CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL "${minimum_version_${CMAKE_CXX_COMPILER_ID}}"
   OR NOT DEFINED minimum_version_${CMAKE_CXX_COMPILER_ID})
  message(FATAL_ERROR "flitwise requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer g++ and configure "
    "again with --fresh; docs/install.md explains how to install one.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The project has no C++ modules, and the scan would preprocess every file a second time.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(FLITWISE_SANITIZE)
  add_compile_options(-fsanitize=${FLITWISE_SANITIZE} -fno-sanitize-recover=all -g1 -UNDEBUG
    -D_GLIBCXX_ASSERTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
  # Without optimization, UBSan's checks of every pointer double the compile time. ASan still
  # reports null and out-of-bounds accesses, and optimized builds keep all checks.
  add_compile_options($<$<CONFIG:Debug>:-fno-sanitize=alignment,nonnull-attribute,null,pointer-overflow,vptr>)
  add_link_options(-fsanitize=${FLITWISE_SANITIZE})
endif()

function(flitwise_set_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # Floating-point contraction is off so that results do not depend on FMA support.
  # -Wdangling-reference has a false positive for each constant-table lookup with a temporary key.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference> -ffp-contract=off)
  # A parent project that sets no build type still gets an optimized simulator.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  set_target_properties(${target} PROPERTIES
    COMPILE_WARNING_AS_ERROR ${FLITWISE_WERROR}
    UNITY_BUILD ${FLITWISE_UNITY} UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden CXX_EXTENSIONS OFF)
endfunction()

# Links a private copy of GCC 16's runtime into `target`, so that it runs on a system with an older
# one. The symbols are hidden, so they do not interpose on the libstdc++ that system libraries load.
# Only the unwinder stays shared, because exceptions cross library boundaries; the rest of libgcc is
# static. The trailing libraries are a directory variable, so they apply to the caller's directory.
function(flitwise_link_static_runtime target)
  if(NOT FLITWISE_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
    set(CMAKE_CXX_STANDARD_LIBRARIES "-l:libstdc++.a -lgcc" PARENT_SCOPE)
    set_target_properties(${target} PROPERTIES INSTALL_REMOVE_ENVIRONMENT_RPATH ON)
  endif()
endfunction()
