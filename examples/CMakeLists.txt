add_executable(first_program first_program.c)
target_link_libraries(first_program PRIVATE polysoda::polysoda)

add_executable(stiff_sweep stiff_sweep.c)
polysoda_add_model(stiff_sweep NAME robertson SOURCE robertson.c STATES 3 PARAMS 3)

foreach(example first_program stiff_sweep)
    target_compile_options(${example} PRIVATE -Wall -Wextra -Wpedantic
                           $<$<BOOL:${POLYSODA_WERROR}>:-Werror>)
endforeach()

add_test(NAME example_first_program COMMAND first_program)
set_tests_properties(example_first_program PROPERTIES
    ENVIRONMENT "POLYSODA_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache"
    PASS_REGULAR_EXPRESSION "^k = 1: y = 0.3679[^\n]*\nk = 2: y = 0.1353[^\n]*\nk = 3: y = 0.0498[^\n]*\n$")

# The middle system is Robertson's own problem, whose solution at t = 40 is well known.
add_test(NAME example_stiff_sweep COMMAND stiff_sweep 1001)
set_tests_properties(example_stiff_sweep PROPERTIES
    PASS_REGULAR_EXPRESSION "failures +0\n.* 0.04 +0.7158[0-9] +9.18[56]e-06 +0.2841[0-9]")
