if(POLYSODA_CUDA)
    add_test(NAME ${test}_nvcc
             COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -x cu -cubin -arch=sm_75
                     "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/include"
                     "-I${POLYSODA_GENERATED_DIR}" "${CMAKE_CURRENT_LIST_DIR}/two_models.h"
                     -o two_models.cubin)
else()
    add_skipped_test(${test}_nvcc "this build has no CUDA")
endif()
