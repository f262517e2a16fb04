cmake_minimum_required(VERSION 3.21)
project(UsesSonde LANGUAGES C CXX)
find_package(Sonde REQUIRED)

add_executable(capi ../../../lib/CApiTest.c)
target_link_libraries(capi PRIVATE Sonde::CAPI)

file(GLOB_RECURSE headers ${SONDE_INCLUDE_DIRS}/sonde*/*.h)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
file(WRITE ${PROJECT_BINARY_DIR}/Headers.cpp ${headers})
add_library(headers OBJECT ${PROJECT_BINARY_DIR}/Headers.cpp)
target_link_libraries(headers PRIVATE Sonde::Pipelines)
