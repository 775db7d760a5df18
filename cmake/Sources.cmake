# A file belongs to a target by where it lies, so there are no lists to keep in step.

function(ql_sources out)
    file(GLOB found CONFIGURE_DEPENDS ${ARGN})
    set(${out} ${found} PARENT_SCOPE)
endfunction()

function(ql_add_subdirectories parent)
    ql_sources(lists ${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        get_filename_component(directory ${list} DIRECTORY)
        add_subdirectory(${directory})
    endforeach()
endfunction()
