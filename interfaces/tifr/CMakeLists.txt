include(Parameters.cmake)

set(module ${CMAKE_CURRENT_SOURCE_DIR}/include/quda_fortran.F90)
ql_translate_parameters(${module} ${CMAKE_CURRENT_BINARY_DIR}/generated/parameter_types.h)

ql_add_adapter(tifr home)
# The order of the members is QUDA's, and not for a linter to improve.
target_include_directories(tifr SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/generated>)
target_link_libraries(tifr PRIVATE ${CMAKE_DL_LIBS})

# A compiled module suits only the compiler that made it, so the source is always installed too.
find_program(QUARKLINE_GFORTRAN gfortran DOC "Compiles the quda_fortran module, if it is found")
if(QUARKLINE_GFORTRAN)
    ql_sources(headers include/*.h)
    set(compiled ${PROJECT_BINARY_DIR}/${home}/include)
    file(MAKE_DIRECTORY ${compiled})
    target_include_directories(tifr INTERFACE $<BUILD_INTERFACE:${compiled}>)
    add_custom_command(OUTPUT quda_fortran.o BYPRODUCTS ${compiled}/quda_fortran.mod
        COMMAND ${QUARKLINE_GFORTRAN} -fPIC -J${compiled} -c ${module} -o quda_fortran.o
        DEPENDS ${module} ${headers} VERBATIM)
    target_sources(tifr PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/quda_fortran.o)
    install(FILES ${compiled}/quda_fortran.mod DESTINATION ${home}/include)
else()
    message(STATUS "No gfortran: the quda_fortran module is installed as source only")
endif()
