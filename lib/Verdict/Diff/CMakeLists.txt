sonde_add_library(SondeDiff
  Compare.cpp
  Culprits.cpp
  Diff.cpp
  Doubts.cpp
  Dump.cpp
  Graph.cpp
  GraphBuilder.cpp
  Judge.cpp
  LineUpByFlow.cpp
  LineUpByOrder.cpp
  LineUpByValue.cpp
  Magnitude.cpp
  OpKinds.cpp
  Partners.cpp
  Recompute.cpp
  Results.cpp
  Rounding.cpp
  SharedValues.cpp
  StableHloRun.cpp
  Tolerance.cpp
  Undone.cpp

  LINK SondeScans SondeSupport
  MLIR_LIBS MLIRSupport
  )
