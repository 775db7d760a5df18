# The library, and what other builds need to find it. Every path in an installation is relative, so
# that it can be moved.
include(CMakePackageConfigHelpers)

target_include_directories(quarkline INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_options(quarkline PRIVATE ${QL_KERNEL_LINK_OPTIONS})
install(TARGETS quarkline EXPORT Quarkline LIBRARY DESTINATION lib)
install(DIRECTORY include/quarkline DESTINATION include)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/quarkline)
install(DIRECTORY docs examples DESTINATION share/doc/quarkline USE_SOURCE_PERMISSIONS)

set(generated ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/quarkline.pc.in ${generated}/quarkline.pc @ONLY)
install(FILES ${generated}/quarkline.pc DESTINATION lib/pkgconfig)

configure_file(cmake/QuarklineConfig.cmake.in ${generated}/QuarklineConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/QuarklineConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
ql_sources(plugin_tools cmake/Kernels.* cmake/[Cc]uda*)
install(FILES ${generated}/QuarklineConfig.cmake ${generated}/QuarklineConfigVersion.cmake
              ${plugin_tools} DESTINATION lib/cmake/Quarkline)
install(EXPORT Quarkline NAMESPACE Quarkline:: FILE QuarklineTargets.cmake
        DESTINATION lib/cmake/Quarkline)
