# Without libFuzzer, which utils/fuzz.sh turns on, a target replays files.
option(SONDE_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)

sonde_add_library(SondeFuzz Fuzz.cpp)
if(SONDE_LIBFUZZER)
  target_compile_definitions(SondeFuzz PRIVATE SONDE_LIBFUZZER)
  target_link_options(SondeFuzz INTERFACE -fsanitize=fuzzer)
endif()

sonde_add_tool(sonde-fuzz-arrays Arrays.cpp LINK SondeFuzz SondeRecord)
sonde_add_tool(sonde-fuzz-calls Calls.cpp LINK SondeFuzz SondeReport SondeRunApi)
sonde_add_tool(sonde-fuzz-rules Rules.cpp LINK SondeFuzz SondeReport)
sonde_add_tool(sonde-fuzz-runs Runs.cpp LINK SondeFuzz SondeReport)
sonde_add_tool(sonde-fuzz-tables Tables.cpp LINK SondeFuzz SondeBlame)
sonde_add_tool(sonde-fuzz-thunder Thunder.cpp LINK SondeFuzz SondeTargetThunder)
target_compile_definitions(sonde-fuzz-runs PRIVATE
  SONDE_SAMPLE_RUN="${PROJECT_SOURCE_DIR}/test/Verdict/Report/Inputs/version1")
