sonde_add_tool(sonde-embed-test EmbedTest.cpp LINK SondeTraceTransforms)

add_library(sonde_test_callbacks MODULE TestCallbacks.c)
target_link_libraries(sonde_test_callbacks PRIVATE sonde_runtime Threads::Threads)
sonde_configure_target(sonde_test_callbacks)
