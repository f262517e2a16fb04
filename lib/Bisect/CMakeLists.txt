sonde_add_library(SondeBisect
  BisectReport.cpp
  Bisection.cpp
  Pipeline.cpp
  Tools.cpp

  LINK SondeReport
  MLIR_LIBS MLIRSupport
  )
