set(robertson NAME robertson SOURCE "${PROJECT_SOURCE_DIR}/benchmarks/models/robertson.c" STATES 3
    PARAMS 3 METHODS lsoda CPU_ONLY)
polysoda_add_model(${test} ${robertson} FEATURES in_kernel cells no_batches)

if(CMAKE_CUDA_COMPILER_LOADED)
    add_executable(${test}_gpu "${CMAKE_CURRENT_LIST_DIR}/in_kernel_gpu.cu")
    polysoda_add_model(${test}_gpu ${robertson} FEATURES in_kernel)
    register_test(${test}_gpu ${test}_gpu)
    set_property(TEST ${test}_gpu PROPERTY LABELS gpu)
endif()
