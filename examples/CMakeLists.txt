add_library(sonde_describe MODULE callbacks/describe.c)
target_link_libraries(sonde_describe PRIVATE sonde_runtime)
sonde_configure_target(sonde_describe)

# The tests build this project on its own. Here it is only for the linter.
add_subdirectory(compiler EXCLUDE_FROM_ALL)
