# Each test_<topic>.c here or below is one Check program, and one ctest test, called test_<topic>.
# A test_<topic>.cmake beside it is read afterwards, with ${test} set to the target's name.

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(CHECK QUIET check)
endif()
if(NOT CHECK_FOUND)
    message(STATUS "polysoda: no tests, since Check is not installed; scripts/test installs it")
    return()
endif()

# Static where possible, so that the programs can be copied to a machine that has a GPU.
set(check_libraries "")
foreach(library IN LISTS CHECK_STATIC_LIBRARIES)
    if(library MATCHES "check|subunit")
        find_library(POLYSODA_LIBRARY_${library} NAMES lib${library}.a ${library}
                     HINTS ${CHECK_STATIC_LIBRARY_DIRS} REQUIRED)
        set(library "${POLYSODA_LIBRARY_${library}}")
    endif()
    list(APPEND check_libraries "${library}")
endforeach()

set(skip_status 77)
set(cache_dir "${PROJECT_BINARY_DIR}/kernel-cache")
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
polysoda_internal_settings(test_support)
target_include_directories(test_support SYSTEM PUBLIC ${CHECK_INCLUDE_DIRS})
target_compile_definitions(test_support
    PUBLIC PSODA_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    PRIVATE TEST_CACHE_DIR="${cache_dir}" TEST_SKIP_STATUS=${skip_status})
# Check's macros use GNU's ", ##__VA_ARGS__".
target_compile_options(test_support PUBLIC
    $<$<C_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)
target_link_libraries(test_support PUBLIC polysoda ${check_libraries} Threads::Threads ${CMAKE_DL_LIBS})

function(register_test name program)
    add_test(NAME ${name} COMMAND ${program} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skip_status}
                         ENVIRONMENT "POLYSODA_CACHE_DIR=${cache_dir}")
endfunction()

# Programs that solve through the public API run a second time, on the GPU.
function(add_check_program test source)
    add_executable(${test} "${source}")
    polysoda_internal_settings(${test})
    target_link_libraries(${test} PRIVATE test_support)
    register_test(${test} ${test})
    if(source MATCHES "/(api|sanitize)/[^/]*$|/test_cvode.c$")
        register_test(${test}_gpu ${test})
        set_property(TEST ${test}_gpu APPEND PROPERTY ENVIRONMENT PSODA_TEST_DEVICE=cuda)
        set_property(TEST ${test}_gpu PROPERTY LABELS gpu)
    endif()
endfunction()

# Shows in ctest's summary a test that cannot be built here.
function(add_skipped_test test reason)
    message(STATUS "polysoda: ${test} will be skipped: ${reason}")
    add_test(NAME ${test} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: ${reason}")
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c sanitize/*.c)
file(GLOB_RECURSE test_hooks CONFIGURE_DEPENDS test_*.cmake)
foreach(source IN LISTS test_sources)
    cmake_path(GET source STEM test)
    if(test STREQUAL test_cvode)
        include(sundials.cmake)
        continue()
    endif()
    add_check_program(${test} "${source}")
    if("${source}make" IN_LIST test_hooks)
        include("${source}make")
    endif()
endforeach()

if(CMAKE_Fortran_COMPILER_LOADED)
    add_executable(fortran_module cells/fortran_module.f90 cells/fortran_layout.c)
    polysoda_use_fortran(fortran_module)
    # As simulation codes are built: optimised, and trapping what the solver meets on purpose.
    target_compile_options(fortran_module PRIVATE
        "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-O2;-ffpe-trap=invalid$<COMMA>zero$<COMMA>overflow>")
    register_test(fortran_module fortran_module)
else()
    add_skipped_test(fortran_module "there is no Fortran compiler")
endif()

add_test(NAME tool COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile/tool.sh" $<TARGET_FILE:polysoda-compile>)

if(POLYSODA_INSTALL AND NOT POLYSODA_SANITIZE)
    foreach(way installed embedded)
        add_test(NAME package_${way}
                 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh" ${way} "${PROJECT_BINARY_DIR}")
        set_property(TEST package_${way} PROPERTY ENVIRONMENT
                     "CMAKE_COMMAND=${CMAKE_COMMAND}" "POLYSODA_CACHE_DIR=${cache_dir}")
    endforeach()
    foreach(language C CUDA Fortran)
        string(TOLOWER ${language} folder)
        if(NOT CMAKE_${language}_COMPILER_LOADED)
            add_skipped_test(package_${folder} "there is no ${language} compiler")
            continue()
        endif()
        add_test(NAME package_${folder}
                 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package/language.sh" ${folder} "${PROJECT_BINARY_DIR}"
                         "-DCMAKE_${language}_COMPILER=${CMAKE_${language}_COMPILER}")
        set_property(TEST package_${folder} PROPERTY ENVIRONMENT
                     "CMAKE_COMMAND=${CMAKE_COMMAND}" "POLYSODA_CACHE_DIR=${cache_dir}")
    endforeach()
endif()
