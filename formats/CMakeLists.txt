find_package(LibXml2 REQUIRED)
find_package(ZLIB REQUIRED)

ql_sources(sources *.c)
add_library(formats STATIC ${sources})
target_link_libraries(formats PUBLIC quarkline OpenMP::OpenMP_C PRIVATE LibXml2::LibXml2 ZLIB::ZLIB m)
