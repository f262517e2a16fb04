# Sets SONDE_SHARED_MLIR. A project that builds Sonde, and one that finds it
# installed, both choose with MLIR's own variable, MLIR_LINK_MLIR_DYLIB. Without
# that it is the shared library, if MLIR has one.
if(DEFINED MLIR_LINK_MLIR_DYLIB)
  set(SONDE_SHARED_MLIR ${MLIR_LINK_MLIR_DYLIB})
elseif(TARGET MLIR)
  set(SONDE_SHARED_MLIR ON)
else()
  set(SONDE_SHARED_MLIR OFF)
endif()

# Returns in `result` what to link for some of MLIR's component libraries.
function(sonde_choose_mlir_libraries result)
  if(SONDE_SHARED_MLIR)
    set(${result} MLIR LLVM PARENT_SCOPE)
  else()
    set(${result} ${ARGN} PARENT_SCOPE)
  endif()
endfunction()
