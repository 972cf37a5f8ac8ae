# The library is all C. Examples, benchmarks and tests use these too, where they are installed.

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
endif()

if(POLYSODA_CUDA AND CUDAToolkit_NVCC_EXECUTABLE AND NOT POLYSODA_SANITIZE)
    set(POLYSODA_NVCC "${CUDAToolkit_NVCC_EXECUTABLE}" CACHE FILEPATH "The nvcc that builds models")
    if(NOT CMAKE_CUDA_ARCHITECTURES)
        _polysoda_local_architectures(CMAKE_CUDA_ARCHITECTURES)
    endif()
    if(NOT CMAKE_CUDA_COMPILER)
        set(CMAKE_CUDA_COMPILER "${POLYSODA_NVCC}")
    endif()
    set(CMAKE_CUDA_STANDARD 17)
    enable_language(CUDA)
endif()
