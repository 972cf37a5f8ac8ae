# A user's project in C alone: the spiral example, with a built model in both calling forms.
cmake_minimum_required(VERSION 3.21)
project(in_c LANGUAGES C)
find_package(polysoda 0.1 REQUIRED)

add_executable(program examples/spiral/spiral.c)
polysoda_add_model(program NAME oregonator SOURCE examples/spiral/oregonator.c STATES 2 PARAMS 3
                   METHODS onestep FEATURES cells in_kernel no_batches CPU_ONLY)
