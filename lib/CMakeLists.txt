add_subdirectory(Dialect/Trace/IR)
add_subdirectory(Target/Thunder)
