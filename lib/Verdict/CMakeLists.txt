add_subdirectory(Blame)
add_subdirectory(Diff)
add_subdirectory(Report)
