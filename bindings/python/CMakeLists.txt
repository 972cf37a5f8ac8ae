# The Python extension module. pip runs this through scikit-build-core.
cmake_minimum_required(VERSION 3.21)
project(polysoda_python LANGUAGES C CXX)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# For a machine without the CUDA toolkit.
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import nvidia; print(*nvidia.__path__, sep=';')"
                OUTPUT_VARIABLE pip_folders OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(POLYSODA_CUDA_HEADERS cuda.h PATHS ${pip_folders}
          PATH_SUFFIXES cuda_runtime/include cu13/include NO_DEFAULT_PATH NO_CACHE)

set(BUILD_SHARED_LIBS OFF)
add_subdirectory(../.. library EXCLUDE_FROM_ALL)

nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS
                    src/cells.cpp src/model.cpp src/module.cpp src/solve.cpp)
target_compile_options(_core PRIVATE -Wall -Wextra)
target_link_libraries(_core PRIVATE polysoda::polysoda)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION polysoda COMPONENT python)
