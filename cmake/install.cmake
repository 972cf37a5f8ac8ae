# A package that can be moved after it is installed: every path in it is relative.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/polysoda")

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(polysoda-compile PROPERTIES EXPORT_PROPERTIES POLYSODA_CUDA)
if(BUILD_SHARED_LIBS)
    set_target_properties(polysoda-compile PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
endif()

install(TARGETS polysoda polysoda-compile EXPORT polysoda
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/polysoda TYPE INCLUDE)
install(TARGETS polysoda_device EXPORT polysoda
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/polysoda/internal")
install(DIRECTORY state solver kernels DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/polysoda/internal")
install(FILES ${name_lists} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/polysoda/internal")
install(EXPORT polysoda NAMESPACE polysoda:: FILE polysoda-targets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(polysoda-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/polysoda-config.cmake cmake/add_model.cmake cmake/fortran.cmake
              bindings/fortran/polysoda.f90
              "${PROJECT_BINARY_DIR}/polysoda-config-version.cmake"
        DESTINATION "${package_dir}")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/polysoda.pc.in polysoda.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/polysoda.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
