# The page is compiled in, so that the tool needs no files beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Page.html)
file(READ Page.html SONDE_PAGE)
file(CONFIGURE OUTPUT Page.inc CONTENT "R\"html(@SONDE_PAGE@)html\"" @ONLY)

sonde_add_library(SondeReport
  Baseline.cpp
  DiffHtml.cpp
  DiffJson.cpp
  DiffText.cpp
  ModuleHistory.cpp
  Page.cpp
  RunHtml.cpp
  RunJson.cpp
  RunReport.cpp
  RunText.cpp
  Sarif.cpp
  SyncHtml.cpp
  SyncOverview.cpp
  SyncReport.cpp
  TerminalText.cpp

  LINK SondeAnalysis SondeDiff
  MLIR_LIBS MLIRIR
  )
sonde_compile_alone(Baseline.cpp SyncReport.cpp)
