# A user's project in Fortran alone.
cmake_minimum_required(VERSION 3.21)
project(in_fortran LANGUAGES Fortran)
find_package(polysoda 0.1 REQUIRED)

add_executable(program examples/reactor.f90)
polysoda_use_fortran(program)
