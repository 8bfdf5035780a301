include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/evener")

# In a checkout, include/evener has a symbolic link to each of these directories. An install has the files themselves.
install(DIRECTORY include/evener TYPE INCLUDE REGEX "include/evener/(simt|queues|procedures|runtime)$" EXCLUDE)
install(DIRECTORY simt queues procedures runtime DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/evener"
        FILES_MATCHING PATTERN *.hpp PATTERN *.cu PATTERN fibers EXCLUDE)
foreach(back_end cuda cpu)
  if(TARGET evener_${back_end})
    install(TARGETS evener_${back_end} EXPORT evener-${back_end})
    install(EXPORT evener-${back_end} NAMESPACE evener:: FILE ${back_end}-target.cmake DESTINATION "${package_directory}")
  endif()
endforeach()

write_basic_package_version_file(evener-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/evener-config.cmake cmake/functions.cmake "${PROJECT_BINARY_DIR}/evener-config-version.cmake"
        DESTINATION "${package_directory}")
