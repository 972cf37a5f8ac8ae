# The program links the stand-in, so the library finds it loaded when it asks for libcuda.so.1.
add_library(mock_driver SHARED "${CMAKE_CURRENT_LIST_DIR}/mock_driver.c")
polysoda_internal_settings(mock_driver)
target_include_directories(mock_driver PRIVATE "${PROJECT_SOURCE_DIR}/include")
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mock_driver")
target_link_libraries(${test} PRIVATE mock_driver)
target_sources(${test} PRIVATE compile/fixture.c)
