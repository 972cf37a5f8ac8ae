# The build options, and the compiler settings that follow from them.

set(POLYSODA_STORAGE auto CACHE STRING "Where a GPU thread keeps its arrays: auto, local or strided")
set_property(CACHE POLYSODA_STORAGE PROPERTY STRINGS auto local strided)
if(NOT POLYSODA_STORAGE MATCHES "^(auto|local|strided)$")
    message(FATAL_ERROR "POLYSODA_STORAGE is '${POLYSODA_STORAGE}'; use auto, local or strided")
endif()

if(NOT DEFINED POLYSODA_CUDA OR POLYSODA_CUDA)
    find_package(CUDAToolkit 12 QUIET)
endif()
# The library itself needs only cuda.h, which the Python package can take from pip.
if(NOT CUDAToolkit_FOUND AND POLYSODA_CUDA_HEADERS)
    set(CUDAToolkit_FOUND ON)
    set(CUDAToolkit_VERSION "headers only")
    set(CUDAToolkit_INCLUDE_DIRS "${POLYSODA_CUDA_HEADERS}")
    set(CUDAToolkit_LIBRARY_DIR /usr/local/cuda/lib64)
endif()
option(POLYSODA_CUDA "Build the GPU back end" ${CUDAToolkit_FOUND})
if(POLYSODA_CUDA AND NOT CUDAToolkit_FOUND)
    message(FATAL_ERROR "POLYSODA_CUDA is on, but no CUDA toolkit of version 12 or later was found. "
                        "Put nvcc on the PATH or set CUDAToolkit_ROOT.")
elseif(POLYSODA_CUDA)
    message(STATUS "polysoda: CPU and GPU (CUDA ${CUDAToolkit_VERSION}), ${POLYSODA_STORAGE} storage")
else()
    message(STATUS "polysoda: CPU only; -DPOLYSODA_CUDA=ON and a CUDA toolkit add the GPU")
endif()

option(POLYSODA_TESTS "Build the tests, if Check is installed" ${PROJECT_IS_TOP_LEVEL})
option(POLYSODA_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(POLYSODA_BENCHMARKS "Define the benchmark targets" ${PROJECT_IS_TOP_LEVEL})
option(POLYSODA_INSTALL "Define the install rules" ${PROJECT_IS_TOP_LEVEL})
option(POLYSODA_WERROR "Treat compiler warnings as errors" OFF)
option(POLYSODA_SANITIZE "Build everything, kernels too, with ASan and UBSan" OFF)

if(POLYSODA_SANITIZE)
    set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(${sanitizer_flags})
    add_link_options(${sanitizer_flags})
endif()

set(POLYSODA_GENERATED_DIR "${PROJECT_BINARY_DIR}/generated")

# For targets that include the project's private headers.
function(polysoda_internal_settings target)
    string(TOUPPER ${POLYSODA_STORAGE} storage)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS ON)
    target_include_directories(${target} PRIVATE "${polysoda_SOURCE_DIR}" "${POLYSODA_GENERATED_DIR}")
    target_compile_definitions(${target} PRIVATE
        _GNU_SOURCE=
        PSODA_VERSION="${polysoda_VERSION}"
        PSODA_DEFAULT_STORAGE=PSODA_STORAGE_${storage}
        PSODA_HAVE_CUDA=$<BOOL:${POLYSODA_CUDA}>)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -fno-fast-math -ffp-contract=off
                           $<$<BOOL:${POLYSODA_WERROR}>:-Werror>)
    if(POLYSODA_CUDA)
        target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
        target_compile_definitions(${target} PRIVATE
            PSODA_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
    endif()
endfunction()
