add_library(formats STATIC file.c gauge_file.c milc.c npy.c stored_field.c)
target_link_libraries(formats PUBLIC quarkline)
