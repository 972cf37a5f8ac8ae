# Build steps that write the per-model name lists, and the headers that the library carries.

file(GLOB_RECURSE unit_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     state/*.h solver/*.h kernels/*.h)
file(GLOB_RECURSE other_headers CONFIGURE_DEPENDS include/polysoda/*.h
     runtime/compile/dialect/*.h runtime/compile/shims/*.h)
list(TRANSFORM unit_headers PREPEND "${PROJECT_SOURCE_DIR}/")
set(name_lists "${POLYSODA_GENERATED_DIR}/psoda_names.h" "${POLYSODA_GENERATED_DIR}/psoda_names_end.h"
    "${POLYSODA_GENERATED_DIR}/psoda_names_wide.h")
file(MAKE_DIRECTORY "${POLYSODA_GENERATED_DIR}")

add_custom_command(
    OUTPUT ${name_lists}
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUT=${POLYSODA_GENERATED_DIR}"
            -P "${PROJECT_SOURCE_DIR}/cmake/per_model_names.cmake"
    DEPENDS cmake/per_model_names.cmake ${unit_headers}
    COMMENT "Listing the per-model names"
    VERBATIM)

add_custom_command(
    OUTPUT "${POLYSODA_GENERATED_DIR}/embedded_headers.c"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUT=${POLYSODA_GENERATED_DIR}"
            -P "${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake"
    DEPENDS cmake/embed_headers.cmake ${unit_headers} ${other_headers} ${name_lists}
    COMMENT "Embedding the solver's headers"
    VERBATIM)

add_custom_target(polysoda_generated DEPENDS "${POLYSODA_GENERATED_DIR}/embedded_headers.c")
