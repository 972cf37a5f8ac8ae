# The measuring programs that run.py drives. The target `benchmarks` builds them all.

file(GLOB testset_sources CONFIGURE_DEPENDS ../tests/support/testset*.c)
add_library(bench_problems STATIC workloads.c measure/problem.c measure/support.c ${testset_sources})
polysoda_internal_settings(bench_problems)
target_include_directories(bench_problems PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(bench_problems PUBLIC m Threads::Threads)

add_library(bench_driver OBJECT measure/main.c measure/settings.c measure/survey.c)
polysoda_internal_settings(bench_driver)
target_link_libraries(bench_driver PUBLIC bench_problems)

add_custom_target(benchmarks)
function(add_bench_program name)
    cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${program_SOURCES})
    polysoda_internal_settings(${name})
    target_link_libraries(${name} PRIVATE ${program_LIBRARIES})
    add_dependencies(benchmarks ${name})
endfunction()

add_bench_program(bench_first_solve SOURCES measure/first_solve.c
                  LIBRARIES bench_problems polysoda::polysoda)

add_library(bench_gpu_memory STATIC measure/gpu_memory.c)
polysoda_internal_settings(bench_gpu_memory)
target_link_libraries(bench_gpu_memory PUBLIC bench_problems)
if(TARGET CUDA::cudart_static)
    target_compile_definitions(bench_gpu_memory PRIVATE BENCH_HAS_CUDA)
    target_link_libraries(bench_gpu_memory PRIVATE CUDA::cudart_static)
endif()
add_bench_program(bench_scaling SOURCES measure/scaling.c
                  LIBRARIES bench_gpu_memory polysoda::polysoda)
foreach(program bench_polysoda bench_built)
    add_bench_program(${program} SOURCES measure/engine_polysoda.c
                      LIBRARIES bench_driver bench_gpu_memory polysoda::polysoda)
endforeach()
set_target_properties(bench_built PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(bench_built PRIVATE BENCH_BUILT_MODELS)
polysoda_add_model(bench_built NAME robertson SOURCE models/robertson.c STATES 3 PARAMS 3)
polysoda_add_model(bench_built NAME hires SOURCE models/hires.c STATES 8 PARAMS 2)

add_bench_program(bench_chemistry SOURCES chemistry/measure.c
                  LIBRARIES bench_gpu_memory polysoda::polysoda)
add_bench_program(bench_events SOURCES events/studies.c LIBRARIES bench_problems polysoda::polysoda)
add_bench_program(bench_failures SOURCES events/failures.c
                  LIBRARIES bench_problems polysoda::polysoda)

# Its many kernels are slow to build, so only the target `benchmarks` asks for it.
if(CMAKE_CUDA_COMPILER_LOADED)
    add_executable(bench_cells EXCLUDE_FROM_ALL cells/cells.cu)
    set(for_cells METHODS auto lsoda FEATURES cells in_kernel no_batches)
    polysoda_add_model(bench_cells NAME robertson SOURCE models/robertson.c STATES 3 PARAMS 3 ${for_cells})
    polysoda_add_model(bench_cells NAME hires SOURCE models/hires.c STATES 8 PARAMS 2 ${for_cells})
    add_dependencies(benchmarks bench_cells)
endif()

# Only the SUNDIALS that the user names is timed: a distribution's may be several times slower.
if(POLYSODA_SUNDIALS7)
    set(sundials_libraries "")
    foreach(part cvode nvecserial core)
        unset(library)
        find_library(library sundials_${part} PATHS "${POLYSODA_SUNDIALS7}" PATH_SUFFIXES lib lib64
                     NO_DEFAULT_PATH NO_CACHE REQUIRED)
        list(APPEND sundials_libraries "${library}")
    endforeach()

    file(GLOB models CONFIGURE_DEPENDS models/*.c)
    add_library(bench_models OBJECT ${models})
    target_compile_options(bench_models PRIVATE -O3 -fno-math-errno)
    foreach(model IN LISTS models)
        cmake_path(GET model STEM name)
        set_property(SOURCE "${model}" PROPERTY COMPILE_DEFINITIONS rhs=rhs_${name})
    endforeach()

    add_bench_program(bench_cvode SOURCES measure/engine_cvode.c
                      LIBRARIES bench_driver bench_models ${sundials_libraries})

    foreach(name pk neuron)
        add_library(bench_${name} OBJECT ../examples/${name}.c)
        target_compile_options(bench_${name} PRIVATE -O3 -fno-math-errno -include math.h)
        target_compile_definitions(bench_${name} PRIVATE rhs=${name}_rhs)
    endforeach()
    target_sources(bench_events PRIVATE events/cvode.c)
    target_compile_definitions(bench_events PRIVATE BENCH_HAS_CVODE)
    target_link_libraries(bench_events PRIVATE bench_pk bench_neuron ${sundials_libraries})

    foreach(program bench_cvode bench_events)
        target_include_directories(${program} SYSTEM PRIVATE "${POLYSODA_SUNDIALS7}/include")
        # So that it runs on another machine with SUNDIALS' three libraries copied beside it.
        set_target_properties(${program} PROPERTIES BUILD_RPATH "$ORIGIN")
    endforeach()
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME test_equal_error
             COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_equal_error.py")
endif()
