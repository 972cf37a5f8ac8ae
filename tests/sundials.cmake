# Builds the comparison with CVODE twice: against the system's SUNDIALS, and against version 7.

set(POLYSODA_SUNDIALS7 "" CACHE PATH "Prefix of a SUNDIALS 7 for the comparison with CVODE")
option(POLYSODA_REQUIRE_SUNDIALS "Stop if either comparison with CVODE cannot be built" OFF)

find_package(SUNDIALS CONFIG QUIET)
if(POLYSODA_REQUIRE_SUNDIALS AND NOT (TARGET SUNDIALS::cvode AND POLYSODA_SUNDIALS7))
    message(FATAL_ERROR "Install libsundials-dev, and set POLYSODA_SUNDIALS7 or install micromamba")
endif()

if(TARGET SUNDIALS::cvode)
    add_check_program(test_cvode "${source}")
    target_link_libraries(test_cvode PRIVATE SUNDIALS::cvode SUNDIALS::nvecserial)
    add_executable(unsplit_spiral cells/unsplit_spiral.c)
    polysoda_internal_settings(unsplit_spiral)
    target_link_libraries(unsplit_spiral PRIVATE SUNDIALS::cvode SUNDIALS::nvecserial m)
    foreach(example spiral spiral_gpu)
        if(TARGET ${example})
            register_test(example_${example} "${CMAKE_CURRENT_SOURCE_DIR}/cells/spiral.sh;$<TARGET_FILE:${example}>;$<TARGET_FILE:unsplit_spiral>")
        endif()
    endforeach()
    if(TARGET spiral_gpu)
        set_property(TEST example_spiral_gpu PROPERTY LABELS gpu)
    endif()
else()
    add_skipped_test(test_cvode "SUNDIALS is not installed")
endif()

if(NOT POLYSODA_SUNDIALS7)
    add_skipped_test(test_cvode7 "POLYSODA_SUNDIALS7 names no prefix of SUNDIALS 7")
    return()
endif()

# One project cannot import two versions of a package, so this one is linked by its files.
add_check_program(test_cvode7 "${source}")
target_include_directories(test_cvode7 SYSTEM BEFORE PRIVATE "${POLYSODA_SUNDIALS7}/include")
foreach(part cvode nvecserial core)
    find_library(sundials7_${part} sundials_${part} PATHS "${POLYSODA_SUNDIALS7}"
                 PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH NO_CACHE REQUIRED)
    target_link_libraries(test_cvode7 PRIVATE "${sundials7_${part}}")
endforeach()
