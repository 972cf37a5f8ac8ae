add_executable(first_program first_program.c)
target_link_libraries(first_program PRIVATE polysoda::polysoda)

add_executable(stiff_sweep stiff_sweep.c)
polysoda_add_model(stiff_sweep NAME robertson SOURCE robertson.c STATES 3 PARAMS 3)

add_executable(population_pk population_pk.c)
polysoda_add_model(population_pk NAME pk SOURCE pk.c STATES 3 PARAMS 6 OBSERVABLES 1
                   METHODS lsoda FEATURES schedule outputs summaries)

add_executable(spike_counts spike_counts.c)
polysoda_add_model(spike_counts NAME neuron SOURCE neuron.c STATES 4 PARAMS 1 ROOTS 1 METHODS lsoda)

add_executable(bouncing_ball bouncing_ball.c)
target_link_libraries(bouncing_ball PRIVATE polysoda::polysoda)

foreach(example population_pk spike_counts bouncing_ball first_program stiff_sweep)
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

add_test(NAME example_population_pk COMMAND population_pk)
set_tests_properties(example_population_pk PROPERTIES
    PASS_REGULAR_EXPRESSION "; 0 failed\nsubject 0: AUC 154.9, Cmax 2.96 at 62.3 h")

add_test(NAME example_spike_counts COMMAND spike_counts)
set_tests_properties(example_spike_counts PROPERTIES
    PASS_REGULAR_EXPRESSION "^0 failed\n.* 2.0 +0\n +4.0 +1\n +6.0 +2\n.* 10.0 +7\n.* 20.0 +9\n")

# The fall takes 1.428 s, and at a restitution of 0.5 all the bounces take twice that.
add_test(NAME example_bouncing_ball COMMAND bouncing_ball)
set_tests_properties(example_bouncing_ball PROPERTIES
    ENVIRONMENT "POLYSODA_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache"
    PASS_REGULAR_EXPRESSION "4 bounces, the first at 1.428 4.284 7.139\n.*t = 4.2835.*events accumulate")

# ---- For simulation codes. ----

add_executable(replay replay.c)
target_link_libraries(replay PRIVATE polysoda::polysoda)
add_test(NAME example_replay COMMAND replay)
set_tests_properties(example_replay PROPERTIES
    ENVIRONMENT "POLYSODA_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache"
    PASS_REGULAR_EXPRESSION "^system 2 failed:\nstep +1 .*step +200 .*stopped at t = 0.(5|4999)")

set(oregonator NAME oregonator SOURCE spiral/oregonator.c STATES 2 PARAMS 3 METHODS onestep
    FEATURES cells in_kernel no_batches)
add_executable(spiral spiral/spiral.c)
polysoda_add_model(spiral ${oregonator} CPU_ONLY)

if(CMAKE_CUDA_COMPILER_LOADED)
    add_executable(spiral_gpu spiral/spiral.cu)
    polysoda_add_model(spiral_gpu ${oregonator})

    add_executable(thrust_table thrust_table.cu)
    target_link_libraries(thrust_table PRIVATE polysoda::device)
    add_test(NAME example_thrust_table COMMAND thrust_table)
    set_tests_properties(example_thrust_table PROPERTIES LABELS gpu
        ENVIRONMENT "POLYSODA_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache"
        SKIP_REGULAR_EXPRESSION "needs a GPU"
        PASS_REGULAR_EXPRESSION "t = 1: 4.2457, and 0 failures\nt = 2: 2.575[12]")
endif()

if(CMAKE_Fortran_COMPILER_LOADED)
    add_executable(reactor reactor.f90)
    polysoda_use_fortran(reactor)
    add_test(NAME example_reactor COMMAND reactor)
    set_tests_properties(example_reactor PROPERTIES
        PASS_REGULAR_EXPRESSION "has 0.71583 0.00001 0.28416\nsuccess: reached t = 40")
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
    add_executable(mpi_sweep mpi_sweep.c)
    target_link_libraries(mpi_sweep PRIVATE MPI::MPI_C)
    polysoda_add_model(mpi_sweep NAME robertson SOURCE robertson.c STATES 3 PARAMS 3 METHODS lsoda)
    add_test(NAME example_mpi_sweep
             COMMAND "${PROJECT_SOURCE_DIR}/tests/cells/mpi.sh" "${MPIEXEC_EXECUTABLE}" $<TARGET_FILE:mpi_sweep>)
endif()
