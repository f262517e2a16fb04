add_subdirectory(lib)

# The tests that use %opt run once in each host.
foreach(SONDE_TEST_HOST sonde-opt plugin)
  configure_file(lit.site.cfg.py.in ${SONDE_TEST_HOST}/lit.site.cfg.py @ONLY)
endforeach()

find_program(SONDE_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_custom_target(check-sonde
  COMMAND ${SONDE_LIT} -sv sonde-opt plugin
  DEPENDS SondePlugin sonde sonde-opt sonde-translate sonde_describe
          sonde-embed-test sonde_test_callbacks sonde_test_clock
          sonde_test_driver sonde_test_passes sonde-capi-test sonde-lsp-server
          sonde-run-api-test
          sonde_test_emulator sonde-fuzz-arrays sonde-fuzz-calls
          sonde-fuzz-rules sonde-fuzz-runs sonde-fuzz-tables
          sonde-fuzz-thunder
  USES_TERMINAL)
