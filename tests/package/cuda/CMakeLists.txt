# A user's project in C++ and CUDA, with a model of its own inside a kernel.
cmake_minimum_required(VERSION 3.21)
project(in_cuda LANGUAGES CXX CUDA)
find_package(polysoda 0.1 REQUIRED)

add_executable(program examples/thrust_table.cu)
target_link_libraries(program PRIVATE polysoda::device)
