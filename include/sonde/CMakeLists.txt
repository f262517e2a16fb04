add_subdirectory(Conversion)
add_subdirectory(Dialect/Trace/IR)
add_subdirectory(Dialect/Trace/Transforms)
