sonde_add_library(SondeTraceToLinalg
  Activations.cpp
  Attention.cpp
  Call.cpp
  Composites.cpp
  Convolution.cpp
  Creation.cpp
  Decompositions.cpp
  Elementwise.cpp
  EmbeddingBackward.cpp
  Evaluator.cpp
  Indexing.cpp
  Interpolation.cpp
  Losses.cpp
  Lowerings.cpp
  MapElements.cpp
  Matmul.cpp
  Normalization.cpp
  Pooling.cpp
  Preconditions.cpp
  Random.cpp
  Reduction.cpp
  Reductions.cpp
  Retyping.cpp
  Scalar.cpp
  Scatter.cpp
  Shapes.cpp
  Sorting.cpp
  SpecialFunctions.cpp
  Storage.cpp
  Strides.cpp
  Subscripts.cpp
  Summation.cpp
  TensorBuilder.cpp
  TensorObjects.cpp
  TraceToLinalg.cpp
  Views.cpp

  LINK SondeTraceTransforms
  MLIR_LIBS MLIRArithDialect MLIRComplexDialect MLIRControlFlowDialect
    MLIRDialectUtils MLIRFuncDialect MLIRFunctionInterfaces MLIRIR
    MLIRLinalgDialect MLIRMathDialect MLIRPass MLIRSCFDialect
    MLIRSideEffectInterfaces MLIRTensorDialect MLIRUBDialect
  )
sonde_export(SondeTraceToLinalg _TraceToLinalg)
