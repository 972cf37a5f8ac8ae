# A user's project, all C++, with two opaque models and one that has a graph. run.sh builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(POLYSODA_CHECKOUT)
    add_subdirectory("${POLYSODA_CHECKOUT}" polysoda)
else()
    find_package(polysoda 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer polysoda::polysoda)
polysoda_add_model(consumer NAME graph SOURCE graph.c STATES 1 PARAMS 1 METHODS lsoda)
polysoda_add_model(consumer NAME slow SOURCE slow.c STATES 1 PARAMS 1 METHODS lsoda
                   OPAQUE AUTONOMOUS PATTERN 0,0 STORAGE strided)
polysoda_add_model(consumer NAME fast SOURCE fast.c STATES 1 PARAMS 1 METHODS lsoda
                   OPAQUE BAND 0 0 CPU_ONLY)
