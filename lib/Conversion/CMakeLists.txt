add_subdirectory(Cpu)

sonde_add_library(SondeConversion
  DebugToCalls.cpp
  ProbeDescriber.cpp
  TraceToLinalg/Call.cpp
  TraceToLinalg/Convolution.cpp
  TraceToLinalg/Creation.cpp
  TraceToLinalg/Elementwise.cpp
  TraceToLinalg/Evaluator.cpp
  TraceToLinalg/Indexing.cpp
  TraceToLinalg/Lowerings.cpp
  TraceToLinalg/Matmul.cpp
  TraceToLinalg/Pooling.cpp
  TraceToLinalg/Random.cpp
  TraceToLinalg/Reductions.cpp
  TraceToLinalg/Scalar.cpp
  TraceToLinalg/Shapes.cpp
  TraceToLinalg/Sorting.cpp
  TraceToLinalg/SpecialFunctions.cpp
  TraceToLinalg/Storage.cpp
  TraceToLinalg/TensorBuilder.cpp
  TraceToLinalg/TensorObjects.cpp
  TraceToLinalg/TraceToLinalg.cpp
  ValueLayout.cpp
  LINK SondeTraceTransforms
  )
