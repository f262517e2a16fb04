sonde_add_library(SondeReport
  Baseline.cpp
  Sarif.cpp
  SyncReport.cpp
  LINK SondeAnalysis
  )
