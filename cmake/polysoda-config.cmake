# Read by find_package(polysoda).

# FindThreads does not work in a project that is all Fortran.
if(NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/polysoda-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_model.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/fortran.cmake")
set(POLYSODA_FORTRAN_SOURCE "${CMAKE_CURRENT_LIST_DIR}/polysoda.f90" CACHE INTERNAL "")
