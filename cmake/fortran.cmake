# polysoda_use_fortran(<target>) gives a target the module polysoda. A compiled module suits only
# the compiler that made it, so the user's project builds it from its source.

function(polysoda_use_fortran target)
    if(NOT TARGET polysoda_fortran)
        set(folder "${CMAKE_BINARY_DIR}/polysoda_fortran_module")
        file(MAKE_DIRECTORY "${folder}")
        add_library(polysoda_fortran STATIC EXCLUDE_FROM_ALL "${POLYSODA_FORTRAN_SOURCE}")
        set_target_properties(polysoda_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${folder}"
                              POSITION_INDEPENDENT_CODE ON)
        target_include_directories(polysoda_fortran INTERFACE "${folder}")
        target_link_libraries(polysoda_fortran PUBLIC polysoda::polysoda)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES polysoda_fortran)
endfunction()
