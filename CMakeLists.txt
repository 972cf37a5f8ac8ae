cmake_minimum_required(VERSION 3.21)
project(polysoda VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Ensembles of independent ODE systems on a GPU or on CPU threads")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(cmake/options.cmake)
include(cmake/generated.cmake)
include(cmake/add_model.cmake)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS model/*.c runtime/*.c)
add_library(polysoda ${library_sources} "${POLYSODA_GENERATED_DIR}/embedded_headers.c")
add_library(polysoda::polysoda ALIAS polysoda)
add_dependencies(polysoda polysoda_generated)
polysoda_internal_settings(polysoda)
target_include_directories(polysoda PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set(kernel_flags ${POLYSODA_KERNEL_FLAGS})
if(POLYSODA_SANITIZE)
    # Instrumented, a fully inlined solver takes many times as long to compile.
    list(APPEND kernel_flags -Og -Dalways_inline=unused ${sanitizer_flags})
endif()
list(JOIN kernel_flags " " kernel_flags)
target_compile_definitions(polysoda PRIVATE PSODA_KERNEL_FLAGS="${kernel_flags}")
target_link_libraries(polysoda PUBLIC m PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(polysoda PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# For polysoda/device.h. The solver's own headers stay off the path of programs that do not use it.
add_library(polysoda_device INTERFACE)
add_library(polysoda::device ALIAS polysoda_device)
set_target_properties(polysoda_device PROPERTIES EXPORT_NAME device)
target_link_libraries(polysoda_device INTERFACE polysoda)
target_include_directories(polysoda_device INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${POLYSODA_GENERATED_DIR}>")

include(cmake/fortran.cmake)
set(POLYSODA_FORTRAN_SOURCE "${PROJECT_SOURCE_DIR}/bindings/fortran/polysoda.f90" CACHE INTERNAL "")

add_executable(polysoda-compile tools/polysoda_compile.c tools/arguments.c tools/descriptor.c)
add_executable(polysoda::polysoda-compile ALIAS polysoda-compile)
polysoda_internal_settings(polysoda-compile)
target_link_libraries(polysoda-compile PRIVATE polysoda)
set_target_properties(polysoda-compile PROPERTIES POLYSODA_CUDA ${POLYSODA_CUDA})

if(POLYSODA_INSTALL)
    include(cmake/install.cmake)
endif()

if(POLYSODA_EXAMPLES OR POLYSODA_BENCHMARKS OR POLYSODA_TESTS)
    include(cmake/languages.cmake)
endif()

foreach(folder examples benchmarks tests)
    string(TOUPPER ${folder} name)
    file(GLOB present CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
    if(present AND POLYSODA_${name})
        enable_testing()
        add_subdirectory(${folder})
    endif()
endforeach()
