sonde_add_library(SondeTraceTransforms
  AnnotateUnpack.cpp
  AttachHeaders.cpp
  BufferizableOpInterfaceImpl.cpp
  CheckHostSync.cpp
  InsertDebug.cpp
  LostOperands.cpp
  ProbeNames.cpp
  ProbeSelector.cpp
  ReadLifting.cpp
  ReduceHostSync.cpp
  Snapshots.cpp
  StripDebug.cpp
  LINK SondeAnalysis SondeRecord
  )
sonde_export(SondeTraceTransforms TraceTransforms)
sonde_compile_alone(BufferizableOpInterfaceImpl.cpp)
